//! Where the balancer that a survey found takes connections.

use std::net::{IpAddr, Ipv4Addr};

use super::census::is_name_of_host;
use super::places::{entrance_among, has_made_way, local_proxy_port};
use crate::model::Entry;
use crate::state::installed::Client;
use crate::state::{Entrance, Installed};
use crate::values::{Port, split_url, url};

/// Half way through a change there are two, and then it is the one that is not wanted. `found` has the clients that the
/// survey showed, and the entrance of the old input if there is one.
pub fn surveyed(found: &Installed, to: &Installed) -> Option<Entrance> {
    let wanted = to.cluster.entrance.as_ref()?;
    let dialled = dialled(found);
    // `cluster-info` is the last client to leave a port. After that, a proxy on the nodes is no reason for another detour.
    let has_all_left = |port| {
        let has_domain = found.hosts.iter().any(|group| !group.setup.names.is_empty());
        let is_last = has_domain && port != wanted.port && found.dial(Client::ClusterInfo).is_some();
        is_last && dialled.iter().all(|(_, own)| *own != port)
    };
    let on_hosts = entrance_among(found, to, |kind, port| kind != Entry::LocalProxy || !has_all_left(port));
    let is_wanted = |place: &Entrance| place.is_same_place(wanted);
    let mapped = || found.hosts.iter().flat_map(|group| &group.setup.names).map(|entry| &*entry.name);
    // A host that has left keeps the domain, which leads it to a server.
    let members =
        || found.hosts.iter().filter(|group| to.cluster.front().is_none() || to.cluster.nodes.overlaps(&group.hosts));
    let is_mapped = |name: &str| members().any(|group| group.setup.address_of(name).is_some());
    let is_local = |host: &str| host == "localhost" || host == "127.0.0.1" || is_mapped(host);
    let elsewhere = dialled.iter().filter(|(host, _)| !is_local(host));
    let elsewhere = elsewhere.min_by_key(|(host, port)| wanted.url != Some(url(host, *port)));
    // Proxies that a balancer off the hosts stands beside are not the entrance.
    let local_proxy_port = local_proxy_port(found).filter(|_| found.cluster.front().is_some() || elsewhere.is_some());
    let on_hosts = on_hosts.filter(|place| place.kind == Entry::Vip || Some(place.port) != local_proxy_port);
    // No file shows a balancer that is off the hosts.
    if let Some(front) = found.cluster.front()
        && on_hosts.as_ref().is_none_or(is_wanted)
        && !has_made_way(found, to)
    {
        return Some(Entrance { local_proxy_port, ..front.clone() });
    }

    let is_new_name = |name: &str| wanted.domain.as_ref().is_some_and(|domain| domain.eq_ignore_ascii_case(name));
    let is_name = |host: &&str| host.parse::<IpAddr>().is_err() && *host != "localhost";
    let names = dialled.iter().map(|(host, _)| *host).filter(is_name).chain(mapped());
    let domain = names.min_by_key(|name| is_new_name(name));
    let place = match (on_hosts, elsewhere) {
        (Some(place), _) => place,
        (None, Some(&(host, port))) => {
            let is_new_front = to.cluster.front().is_some() && wanted.url == Some(url(host, port));
            let front = if is_new_front { wanted.clone() } else { somebody_elses(host, port) };
            return Some(Entrance { local_proxy_port, ..front });
        }
        (None, None) => no_balancer(found)?,
    };

    let fallback = place.address.unwrap_or(Ipv4Addr::LOCALHOST.into()).to_string();
    let own = dialled.iter().filter(|(host, port)| *port == place.port && (is_name(host) || *host == fallback));
    let other_name = domain.filter(|name| !is_new_name(name)).map(|name| url(name, place.port));
    let other_url = own.map(|(host, port)| url(host, *port)).find(|url| Some(url) != wanted.url.as_ref());
    // With a proxy on loopback, a joining host dials the domain whatever the nodes dial.
    let is_for_joining = |url: &String| is_wanted(&place) && to.clients.iter().any(|dial| dial.url == *url);
    let url = match other_name.or(other_url.filter(|url| !is_for_joining(url))) {
        None if is_wanted(&place) && (domain.is_some() || wanted.domain.is_none()) => wanted.url.clone(),
        other => other.or_else(|| Some(url(domain.unwrap_or(&fallback), place.port))),
    };
    let spelt = |name: &str| if is_new_name(name) { wanted.domain.clone() } else { Some(name.to_owned()) };
    Some(Entrance { domain: domain.and_then(spelt), url, ..place })
}

/// The hosts and ports that clients dial, apart from the API servers' own.
fn dialled(found: &Installed) -> Vec<(&str, Port)> {
    let cluster = &found.cluster;
    let is_server = |host: &str| {
        cluster.servers.iter().any(|server| host.parse().is_ok_and(|ip| server.has_address(ip)))
            || found.survey.iter().any(|survey| host.parse().is_ok_and(|ip| survey.silent.contains(&ip)))
            || is_name_of_host(host, &cluster.nodes)
    };
    let dials = found.clients.iter().chain(found.hosts.iter().flat_map(|group| &group.setup.clients));
    let api_port = cluster.servers.first().map(|server| server.port);
    let is_supervisor = |port| cluster.distribution.supervisor.is_some_and(|supervisor| supervisor.port == port);
    let sockets = dials.map(|dial| split_url(&dial.url)).filter(|(host, ..)| !is_server(host));
    sockets.map(|(host, port, _)| (host, api_port.filter(|_| is_supervisor(port)).unwrap_or(port))).collect()
}

fn somebody_elses(host: &str, port: Port) -> Entrance {
    let address = host.parse().ok();
    let domain = address.is_none().then(|| host.to_owned());
    Entrance { kind: Entry::External, domain, address, port, url: Some(url(host, port)), local_proxy_port: None }
}

/// Each client dials a server, or a name that leads to one. That is what a proxy on each node leaves on the servers.
fn no_balancer(found: &Installed) -> Option<Entrance> {
    let port = found.cluster.servers.first()?.port;
    Some(Entrance { kind: Entry::LocalProxy, domain: None, address: None, port, url: None, local_proxy_port: None })
}
