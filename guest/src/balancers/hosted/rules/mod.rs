//! Rules for the hosted balancer.

use super::settings::Hosted;
use crate::findings::Findings;
use crate::findings::input::missing_field;
use crate::model::Cluster;

crate::rules::rules! {
    checks: [node_port_out_of_range, invalid_object],
    reported: [],
}

fn settings<'a>(cluster: &Cluster<'a>) -> Option<&'a Hosted> {
    cluster.settings()
}

/// With a default name, one tenant's objects would replace another's, or be deleted in their place.
pub fn require_name(cluster: &Cluster, findings: &mut Findings) {
    if settings(cluster).is_some() && cluster.stated.name.is_none() {
        let hint = "Set `cluster.name` to one that no other tenant in the namespace has. A balancer that was made \
            without a name is called `kubernetes`.";
        findings.add(missing_field::RULE.finding("cluster.name", "the hosted balancer's cluster has no name", hint));
    }
}
