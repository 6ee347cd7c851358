use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY, KUBE_VIP};
use crate::syntax::Span;

pub static RULE: Rule = Rule {
    code: "several-clusters",
    severity: Severity::Error,
    finds: "Input that describes more than one cluster, such as two whole documents or two inventories.",
    breaks: "Merged, one cluster's balancer would send requests to the other's API servers, and the faults of the \
        earlier one would be hidden.",
    example: Example::breaking(HAPROXY, &[("", "---\n"), ("", KUBE_VIP)]),
    check: None,
};

/// `span` is the place of the second cluster.
pub fn finding(message: String, span: Span) -> Finding {
    let hint = "Give one cluster at a time. A file that only adds to another should hold only the fields that it adds.";
    RULE.finding("", message, hint).span(span)
}
