//! The checks that every balancer with a VIP makes before it starts.

use std::net::IpAddr;

use crate::job::group_hosts;
use crate::model::{Cluster, Host, names_of};
use crate::state::{Action, Phase, Step};
use crate::values::HostSet;

/// The steps that stop a host which lacks the VIP's interface.
pub fn interfaces_exist(cluster: &Cluster) -> Vec<Step> {
    let check = |(suffix, hosts, device): (String, HostSet, Option<&str>)| {
        let (id, action) = (format!("check-interface{suffix}"), Action::CheckInterface { interface: device?.into() });
        Some(Step::new(id, Phase::Joined, &hosts, action, "Without it, this host could never hold the VIP."))
    };
    group_hosts(cluster.placement(), Host::device).into_iter().filter_map(check).collect()
}

/// The steps that keep the VIP's holders from claiming an address that another machine has. For a floating one, the
/// provider's network itself may answer.
pub fn vips_are_free(cluster: &Cluster, claimed_file: &str) -> Vec<Step> {
    let check = |((vip, _), id): ((IpAddr, _), &str)| {
        // A host that is leaving may hold it until its own turn comes.
        let holders = cluster.hosts.iter().filter(|host| cluster.balancer.belongs_on(cluster, host));
        let holders = holders.filter_map(|host| host.ip_in_family_of(vip));
        let action =
            Action::CheckAddressFree { address: vip, holders: holders.collect(), claimed_file: claimed_file.into() };
        let why = "Claiming another machine's address would cut both off.";
        Step::new(id, Phase::Joined, &names_of(cluster.placement()), action, why)
    };
    let vips = cluster.vips().filter(|_| !cluster.endpoint.is_floating);
    vips.zip(["check-vip-is-free", "check-vip6-is-free"]).map(check).collect()
}
