use super::examples::KOPS;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "no-balancer-requested",
    severity: Severity::Warning,
    finds: "A kops Cluster that asks for no load balancer.",
    breaks: "kops would neither put a balancer's address in the certificates nor send clients there, so none is made.",
    example: Example::breaking(KOPS, &[("{loadBalancer: {type: Public}}", "{dns: {}}")]).in_op("check"),
    check: None,
};

pub fn finding() -> Finding {
    let message = "this Cluster has no `api.loadBalancer`, so kops would not use the balancer";
    RULE.finding("cluster.balancer", message, "Add `api: {loadBalancer: {type: Public}}`.")
}
