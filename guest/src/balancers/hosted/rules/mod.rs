//! Rules for the hosted balancer.

use super::settings::{API_LISTEN_PORT, Hosted};
use crate::findings::Findings;
use crate::findings::input::missing_field;
use crate::model::Cluster;
use crate::rules::endpoint::port_conflict;

crate::rules::rules! {
    checks: [node_port_out_of_range, invalid_object],
    reported: [replaced_service],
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

/// Inside its pod, a route has the port that clients dial, except the API's.
fn check_metrics_port(cluster: &Cluster, findings: &mut Findings) {
    let Some(port) = settings(cluster).and_then(|hosted| hosted.metrics_port) else { return };
    let mut others = cluster.balancer.service_ports().into_iter();
    let message = if port == API_LISTEN_PORT || others.any(|(ports, _)| (ports.first..=ports.last).contains(&port)) {
        format!("in haproxy's pod, the metrics and a balanced port both need port {port}")
    } else if port.is_privileged() {
        format!("haproxy's pod does not run as root, and may not be able to take port {port}")
    } else {
        return;
    };
    findings.add(port_conflict::RULE.finding("cluster.balancer.metricsPort", message, "Choose another, such as 8405."));
}
