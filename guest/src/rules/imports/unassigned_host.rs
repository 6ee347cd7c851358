use super::examples::KUBESPRAY;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "unassigned-host",
    severity: Severity::Note,
    finds: "A host of an inventory that is in none of the cluster's groups.",
    breaks: "It gets no role. If it was meant to be a node, it is missing from the backends or has no proxy.",
    example: Example::breaking(KUBESPRAY, &[("kube_node:", "kube_nodes:")]).in_op("check"),
    check: None,
};

pub fn finding<'n>(hosts: impl Iterator<Item = &'n str>, hint: String) -> Finding {
    RULE.finding("hosts", format!("no role in the cluster is given to {}", names(hosts.map(quoted))), hint)
}
