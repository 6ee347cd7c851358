use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "balancer-gone",
    severity: RuleSeverity::Error,
    finds: "An `id` that no balancer in the account has.",
    breaks: "A new balancer would have another address, which no certificate or kubeconfig names. The listing may also be another account's.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("fra1\n", "fra1\n    id: 0a1b2c3d-0000-4000-8000-000000000001\n")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if let (Ownership::Gone, Some(id)) = (balancer.ownership(cluster), &balancer.id) {
        let hint = "Check the id and the account. To create a new balancer, with a new address, remove `id`.";
        findings.add(RULE.finding(field("id"), format!("the account has no balancer {id}"), hint));
    }
}
