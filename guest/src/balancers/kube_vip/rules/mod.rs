//! Rules for kube-vip.

use super::settings::{Announcement, KubeVip};
use crate::model::Cluster;

crate::rules::rules! {
    checks: [
        guessed_interface,
        untranslated_port,
        no_init_host,
        unknown_version,
        invalid_variable,
        conflicting_variable,
        invalid_lease,
        short_lease,
        ipvs_conflict,
        second_service_balancer,
        missing_bgp_peer,
        invalid_bgp_peer,
        duplicate_router_id,
        ineffective_bgp,
    ],
    reported: [],
}

/// kube-vip's settings, if it announces by BGP.
fn bgp<'a>(cluster: &Cluster<'a>) -> Option<&'a KubeVip> {
    cluster.settings::<KubeVip>().filter(|settings| settings.mode() == Announcement::Bgp)
}
