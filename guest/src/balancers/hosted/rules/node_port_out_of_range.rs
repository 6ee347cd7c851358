use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::Bounded;

pub static RULE: Rule = Rule {
    code: "node-port-out-of-range",
    severity: RuleSeverity::Warning,
    finds: "A node port outside 30000 to 32767.",
    breaks: "The management cluster refuses the Service, unless its range was widened.",
    example: Example::breaking(HOSTED, &[("30001", "7000")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(hosted) = super::settings(cluster) else { return };
    let api = hosted.node_port.or(cluster.stated.endpoint.as_ref().and_then(|endpoint| endpoint.port));
    let is_outside = |port: &Bounded<1, 65535>| !(30_000..=32_767).contains(&port.0);
    for (field, port) in [("nodePort", api.filter(is_outside)), ("workerPorts", hosted.worker_ports().find(is_outside))]
    {
        let Some(port) = port else { continue };
        let hint =
            "Choose one from 30000 to 32767, unless the management cluster's `--service-node-port-range` includes it.";
        findings.add(RULE.finding(
            format!("cluster.balancer.{field}"),
            format!("node port {port} is outside the usual range"),
            hint,
        ));
    }
}
