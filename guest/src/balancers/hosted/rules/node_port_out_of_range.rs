use std::collections::HashSet;

use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "node-port-out-of-range",
    severity: RuleSeverity::Warning,
    finds: "A node port outside 30000 to 32767.",
    breaks: "The management cluster refuses the Service, unless its range was widened.",
    example: Example::breaking(HOSTED, &[("30001", "7000")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(hosted) = super::settings(cluster) else { return };
    let has_api_port = hosted.node_port.or(cluster.stated.endpoint.as_ref().and_then(|it| it.port)).is_some();
    let is_missing = hosted.is_on_node_ports() && !has_api_port;
    let mut reported = HashSet::new();
    for (ports, path) in cluster.balancer.node_ports(cluster).into_iter().skip(usize::from(is_missing)) {
        let outside = ports.ports().find(|port| !(30_000..=32_767).contains(&port.0));
        let Some(port) = outside.filter(|_| reported.insert(path.clone())) else { continue };
        let hint =
            "Choose one from 30000 to 32767, unless the management cluster's `--service-node-port-range` includes it.";
        findings.add(RULE.finding(path, format!("node port {port} is outside the usual range"), hint));
    }
}
