use std::collections::HashMap;

use crate::balancers::kube_vip::settings::router_id;
use crate::findings::examples::{BGP, Example};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "duplicate-router-id",
    severity: RuleSeverity::Error,
    finds: "Two hosts with the same BGP router id, or one with the id 0.0.0.0.",
    breaks: "The router keeps only one of their sessions.",
    example: Example::breaking(BGP, &[("192.0.2.13/24", "192.0.2.13/24, bgpRouterId: 192.0.2.12")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let mut owners = HashMap::new();
    for host in super::bgp(cluster).into_iter().flat_map(|_| cluster.placement()) {
        let Some(id) = router_id(host) else { continue };
        let other = owners.insert(id, host);
        let message = match other {
            // Equal addresses have a rule of their own.
            Some(other) if other.ip() != host.ip() => {
                format!("{} and {} both have the BGP router id {id}", other.name, host.name)
            }
            _ if id.is_unspecified() => format!("{} has the BGP router id {id}", host.name),
            _ => continue,
        };
        findings.add(
            RULE.finding(host.path("bgpRouterId"), message, format!("Give {} a `bgpRouterId` of its own.", host.name))
                .host(host.name)
                .hosts(other.map(|other| other.name)),
        );
    }
}
