use super::examples::EMPTY_ACCOUNT;
use super::{HOW_TO_LIST, LISTING, digitalocean};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "incomplete-listing",
    severity: RuleSeverity::Error,
    finds: "A listing that does not show the balancer, and does not show the whole account either.",
    breaks: "The balancer may be on a page that is missing, and would be created twice or left behind. The API gives 20 to a page unless asked for more.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("total: 0", "total: 23")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if let Ownership::Unsure(gap) = balancer.ownership(cluster) {
        findings.add(RULE.finding(
            LISTING,
            format!("the listing cannot tell whether the balancer exists: {gap}"),
            HOW_TO_LIST,
        ));
    }
}
