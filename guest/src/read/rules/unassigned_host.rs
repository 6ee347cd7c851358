use super::examples::KUBESPRAY;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "unassigned-host",
    severity: RuleSeverity::Note,
    finds: "A host of an inventory that is in none of the cluster's groups.",
    breaks: "It gets no role. If it was meant to be a node, it is missing from the backends or has no proxy.",
    example: Example::breaking(KUBESPRAY, &[("kube_node:", "kube_nodes:")]).in_op("check"),
};

/// `hosts` are the names and places of those with no role.
pub fn check<'n>(hosts: impl Iterator<Item = (&'n str, Span)> + Clone, hint: &str, findings: &mut Findings) {
    if let Some((_, span)) = hosts.clone().next() {
        let message =
            format!("no role in the cluster is given to {}", names(hosts.clone().map(|(name, _)| quoted(name))));
        findings.add(RULE.finding("hosts", message, hint).span(span).named(hosts.map(|(name, _)| name)));
    }
}
