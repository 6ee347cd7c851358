//! Rules for virtual addresses, kube-vip and keepalived.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::balancers::Settings;
use crate::balancers::keepalived::Keepalived;
use crate::balancers::kube_vip::{Announcement, KubeVip};
use crate::model::{Cluster, Host};
use crate::ordering::Arrange;

super::rules![
    missing_vip,
    vip_is_host_address,
    vip_outside_subnet,
    unknown_vip_subnet,
    immovable_vip,
    vip_in_cluster_subnet,
    invalid_interface,
    guessed_interface,
    untranslated_port,
    no_init_host,
    unknown_version,
    broken_version,
    invalid_variable,
    conflicting_variable,
    invalid_lease,
    short_lease,
    ipvs_conflict,
    missing_bgp_peer,
    invalid_bgp_peer,
    duplicate_router_id,
    ineffective_bgp,
    default_router_id,
    ignored_auth_pass,
    mixed_address_families,
];

fn kube_vip<'a>(cluster: &Cluster<'a>) -> Option<&'a KubeVip> {
    if let Some(Settings::KubeVip(settings)) = cluster.settings() { Some(settings) } else { None }
}

fn bgp<'a>(cluster: &Cluster<'a>) -> Option<&'a KubeVip> {
    kube_vip(cluster).filter(|settings| settings.mode() == Announcement::Bgp)
}

fn keepalived<'a>(cluster: &Cluster<'a>) -> Option<&'a Keepalived> {
    if let Some(Settings::Keepalived(settings)) = cluster.settings() { Some(settings) } else { None }
}

/// The VIP, if it is announced on its holders' own segment.
fn vip_on_link(cluster: &Cluster) -> Option<IpAddr> {
    cluster.vip().filter(|_| bgp(cluster).is_none())
}

/// The same, if only that segment can bring it to them.
fn vip_in_subnet(cluster: &Cluster) -> Option<IpAddr> {
    vip_on_link(cluster).filter(|_| !cluster.endpoint.is_floating)
}

/// A host's subnets in the VIP's family, if any is known.
fn subnets(host: &Host, vip: IpAddr) -> Option<Vec<IpNet>> {
    let mut subnets: Vec<_> = host
        .addresses()
        .filter(|address| address.ip.is_ipv4() == vip.is_ipv4())
        .filter_map(|address| address.subnet())
        .collect();
    subnets.arrange_by(Ord::cmp);
    subnets.dedup();
    (!subnets.is_empty()).then_some(subnets)
}
