//! Rules for hosts and their addresses.

use crate::findings::Findings;
use crate::model::Cluster;

crate::rules::rules! {
    checks: [
        missing_static_assignment,
        unknown_interface,
        address_mismatch,
        no_control_plane,
        duplicate_host,
        duplicate_address,
        undefined_host,
        unusable_address,
        dangling_link,
        dead_interface,
        missing_prefix,
        repeated_network_id,
        even_control_plane,
        single_point_of_failure,
    ],
    reported: [],
}

/// The name of the one host that stands for all the machines which Cluster API has yet to make.
pub const EACH_MACHINE: &str = "each-machine-of-cluster-api";

pub fn has_no_machines_yet(cluster: &Cluster) -> bool {
    cluster.host(EACH_MACHINE).is_some()
}

/// Whether a host, its name or its roles could not be read, so that counting hosts by role would mislead.
pub fn may_be_miscounted(findings: &Findings) -> bool {
    findings.any_invalid(|path| {
        path.starts_with("hosts[") && ["]", ".roles", ".name"].iter().any(|end| path.ends_with(end))
    })
}
