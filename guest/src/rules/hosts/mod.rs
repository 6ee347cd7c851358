//! Rules for hosts and their addresses.

use crate::balancers::Addressing;
use crate::model::{Cluster, Host};

super::rules![
    missing_static_assignment,
    unknown_interface,
    address_mismatch,
    no_control_plane,
    duplicate_host,
    duplicate_address,
    undefined_host,
    unusable_address,
    dangling_link,
    missing_prefix,
    repeated_network_id,
    ambiguous_address,
    even_control_plane,
    single_point_of_failure,
    stranded_clients,
];

/// The hosts whose address the balancer needs.
pub fn addressed<'c, 'a>(cluster: &'c Cluster<'a>) -> impl Iterator<Item = (&'c Host<'a>, Addressing)> {
    let with_need = cluster.present().map(|host| (host, cluster.balancer.addressing(cluster, host)));
    with_need.filter(|(_, addressing)| *addressing != Addressing::Nothing)
}
