use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::nodes::object::ClusterNode;
use crate::read::rules::examples::NODE;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unready-node",
    severity: RuleSeverity::Warning,
    finds: "A control-plane node that was not ready when the nodes were listed.",
    breaks: "It becomes a backend like the others, but may serve nothing: the cluster has less to spare than it seems.",
    example: Example::breaking(NODE, &[("\"True\"", "Unknown")]).in_op("check"),
};

pub fn check(nodes: &[ClusterNode], findings: &mut Findings) {
    for ClusterNode { name, .. } in nodes.iter().filter(|node| node.is_control_plane() && node.is_unready) {
        let message = format!("the control-plane node {} is not ready", quoted(name.str().unwrap_or_default()));
        let hint = "Repair it, or give it `state: draining` or `state: absent`.";
        findings.add(RULE.finding("hosts", message, hint).span(name.span).named(name.str()));
    }
}
