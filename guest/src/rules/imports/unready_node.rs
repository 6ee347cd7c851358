use super::examples::NODE;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::syntax::Node;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unready-node",
    severity: Severity::Warning,
    finds: "A control-plane node that was not ready when the nodes were listed.",
    breaks: "It becomes a backend like the others, but may serve nothing: the cluster has less to spare than it seems.",
    example: Example::breaking(NODE, &[("\"True\"", "Unknown")]).in_op("check"),
    check: None,
};

pub fn finding(name: &Node) -> Finding {
    let message = format!("the control-plane node {} is not ready", quoted(name.str().unwrap_or_default()));
    RULE.finding("hosts", message, "Repair it, or give it `state: draining` or `state: absent`.").span(name.span)
}
