use super::examples::UNOBSERVED;
use super::{HOW_TO_LIST, digitalocean};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "unchecked-account",
    severity: RuleSeverity::Warning,
    finds: "A DigitalOcean balancer with no listing of the account.",
    breaks: "fairlead cannot tell whether the balancer exists. Its plan only asks for the listing, and makes, changes and deletes nothing.",
    example: Example::both(UNOBSERVED, &[], &[("", "observed:\n  digitalocean: {load_balancers: []}\n")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if matches!(balancer.ownership(cluster), Ownership::Unobserved) {
        let message = "the account was not checked, so it is not known whether this balancer exists";
        findings.add(RULE.finding("cluster.balancer", message, HOW_TO_LIST));
    }
}
