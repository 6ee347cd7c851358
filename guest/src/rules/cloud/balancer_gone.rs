use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::balancers::digitalocean::ownership::Standing;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "balancer-gone",
    severity: Severity::Error,
    finds: "An `id` that no balancer in the account has.",
    breaks: "A new balancer would have another address, which no certificate or kubeconfig names. The listing may also be another account's.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("fra1\n", "fra1\n    id: 0a1b2c3d-0000-4000-8000-000000000001\n")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if let (Standing::Gone, Some(id)) = (balancer.standing(cluster), &balancer.id) {
        let hint = "Check the id and the account. To create a new balancer, with a new address, remove `id`.";
        findings.add(RULE.finding(field("id"), format!("the account has no balancer {id}"), hint));
    }
}
