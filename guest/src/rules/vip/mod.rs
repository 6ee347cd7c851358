//! Rules for virtual addresses, whichever balancer moves them.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::model::{Cluster, Host, VipProtocol};
use crate::order::Order;

crate::rules::rules! {
    checks: [
        missing_vip,
        vip_is_host_address,
        vip_outside_subnet,
        unknown_vip_subnet,
        immovable_vip,
        vip_in_cluster_subnet,
        vip_in_service_pool,
        invalid_interface,
    ],
    reported: [],
}

/// The VIP, if it is announced on its holders' own segment.
fn vip_on_link(cluster: &Cluster) -> Option<IpAddr> {
    cluster.vip().filter(|_| cluster.balancer.vip_protocol() != Some(VipProtocol::Bgp))
}

/// Each of the VIPs with its field, if only that segment can bring them to their holders.
fn vips_in_subnet(cluster: &Cluster) -> impl Iterator<Item = (IpAddr, &'static str)> {
    cluster.vips().filter(|_| vip_on_link(cluster).is_some() && !cluster.endpoint.is_floating)
}

/// A host's subnets in the VIP's family, if any is known.
fn subnets(host: &Host, vip: IpAddr) -> Option<Vec<IpNet>> {
    let mut subnets: Vec<_> = host
        .addresses()
        .filter(|address| address.ip.is_ipv4() == vip.is_ipv4())
        .filter_map(|address| address.subnet())
        .collect();
    subnets.order();
    subnets.dedup();
    (!subnets.is_empty()).then_some(subnets)
}
