//! An address to try a VIP with, before the user has chosen one.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use crate::document::RawTree;
use crate::model::{Cluster, Entry, Host};
use crate::values::{HostAddress, usability};

const FARTHEST: u128 = 250;

/// The nearest to the first holder's that nothing in the input has a claim on.
pub fn spare_address(cluster: &Cluster) -> Option<IpAddr> {
    if cluster.balancer.entry() != Entry::Vip || cluster.endpoint.address.is_some() {
        return None;
    }
    let own = cluster.placement().find_map(|host| host.address)?;
    let subnet = own.subnet().or(IpNet::new(own.ip, if own.ip.is_ipv4() { 24 } else { 64 }).ok())?;
    let (first, last) = (number(subnet.network()), number(subnet.broadcast()));
    let (named, stated) = (named_addresses(cluster), cluster.stated);
    let is_spare = |ip: &IpAddr| {
        let ranges = [&stated.pod_subnets, &stated.service_subnets];
        !named.contains(ip)
            && usability(HostAddress { ip: *ip, prefix: None }).is_ok()
            && !stated.service_pools.iter().flatten().any(|pool| pool.contains(*ip))
            && !ranges.into_iter().flatten().flatten().any(|range| range.0.contains(ip))
    };
    let start = number(own.ip);
    let nearby =
        (1..=FARTHEST).flat_map(|distance| [start.checked_sub(distance), start.checked_add(distance)]).flatten();
    // A gateway that the input does not name is most often the first or the last host of its subnet.
    let inside = nearby.filter(|&at| at.saturating_sub(first) > 1 && last.saturating_sub(at) > 1);
    let address = |at| if own.ip.is_ipv4() { Ipv4Addr::from(at as u32).into() } else { Ipv6Addr::from(at).into() };
    inside.map(address).find(is_spare)
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => u32::from(address).into(),
        IpAddr::V6(address) => address.into(),
    }
}

/// Every address that is written anywhere, since each format has its own words for gateways, routes and name servers.
fn named_addresses(cluster: &Cluster) -> HashSet<IpAddr> {
    let mut named: HashSet<_> = cluster.hosts.iter().flat_map(Host::addresses).map(|address| address.ip).collect();
    let mut add = |text: &str| {
        let words = text.split(|letter: char| !letter.is_ascii_hexdigit() && !matches!(letter, '.' | ':'));
        // An IPv4 address may have a port, or a key, joined to it by a colon.
        named.extend(
            words.flat_map(|word| word.split(':').chain([word])).filter_map(|word| word.parse::<IpAddr>().ok()),
        );
    };
    cluster.sources.iter().for_each(|source| add(source.text));
    for RawTree(data) in cluster.hosts.iter().filter_map(|host| host.stated.network_data) {
        add(&data.raw().map_or_else(|| data.to_json().to_string().into(), RawTree::text));
    }
    named
}
