use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::balancers::digitalocean::settings::Requirement;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

const REQUIRED: (&str, &str) = ("fra1\n", "fra1\n    requiredToCreate: [allowedClients]\n");

pub static RULE: Rule = Rule {
    code: "unstated-setting",
    severity: RuleSeverity::Error,
    finds: "A balancer that is yet to be made, while the input asks for something that it does not spell out: a kops \
        file's list of clients or its own network, or no balancer at all.",
    breaks: "The new balancer would let everybody in, sit in a VPC that it can never leave, or cost money unasked.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[REQUIRED],
        &[REQUIRED, ("fra1\n", "fra1\n    allowedClients: [198.51.100.0/24]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if !matches!(balancer.ownership(cluster), Ownership::Absent) {
        return;
    }
    for (index, requirement) in balancer.required_to_create.iter().flatten().enumerate() {
        let (message, hint) = match requirement {
            Requirement::AllowedClients if balancer.allowed_clients.is_none() => (
                "the input restricts its clients, and a new balancer would let everybody in",
                "Set `cluster.balancer.allowedClients` to the clients' subnets and the nodes' own.",
            ),
            Requirement::VpcId if balancer.vpc_id.is_none() => (
                "the cluster has a network of its own, and a new balancer would stay in the default VPC for good",
                "Set `cluster.balancer.vpcId` to the id of the cluster's VPC.",
            ),
            Requirement::Id => (
                "the input asks for no balancer, so none is made",
                "Add `api.loadBalancer` to the kops Cluster, or take `id` out of `cluster.balancer.requiredToCreate`.",
            ),
            _ => continue,
        };
        findings.add(RULE.finding(field(format_args!("requiredToCreate[{index}]")), message, hint));
    }
}
