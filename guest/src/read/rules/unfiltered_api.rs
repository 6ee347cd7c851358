use super::examples::KOPS;
use crate::findings::examples::Example;
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::syntax::Node;
use crate::values::Subnet;

pub static RULE: Rule = Rule {
    code: "unfiltered-api",
    severity: RuleSeverity::Warning,
    finds: "An API that anyone can connect to: an Exoscale whitelist of the whole internet, or a kops Cluster's \
        `Internal` type or client list, which kops does not apply on DigitalOcean.",
    breaks: "The API is exposed, perhaps without anyone knowing.",
    example: Example::breaking(KOPS, &[("[0.0.0.0/0]", "[198.51.100.0/24]")]).in_op("check"),
};

/// For Exoscale's `api_server_whitelist`.
pub fn check_whitelist(clients: &Node, findings: &mut Findings) {
    if let Some(everyone) = clients.one_or_more().iter().find(|client| is_everyone(client)) {
        let message = "`api_server_whitelist` lets the whole internet reach the API servers";
        findings.add(RULE.finding("cluster", message, "List only the subnets that need the API.").span(everyone.span));
    }
}

/// For a kops Cluster's `api.loadBalancer.type`.
pub fn check_kops_type(network: &Node, findings: &mut Findings) {
    if network.is("Internal") {
        let message =
            "kops does not tell DigitalOcean that the balancer is `Internal`, so one that kops made is public";
        let hint = "Check the balancer that you have. One that is made from this plan is internal.";
        findings.add(RULE.finding("cluster.balancer.network", message, hint).span(network.span));
    }
}

/// For a kops Cluster's list of clients, if it keeps anybody out.
pub fn of_kops_clients(clients: &Node) -> Option<Finding> {
    let restricts = !clients.one_or_more().is_empty() && !clients.one_or_more().iter().any(is_everyone);
    let message =
        "kops does not apply this list of clients on DigitalOcean, so the balancer takes anyone's connections";
    let hint = "Set `cluster.balancer.allowedClients` to these subnets and the nodes' own.";
    restricts.then(|| RULE.finding("", message, hint).span(clients.span))
}

/// Whether a subnet is the whole internet.
fn is_everyone(clients: &Node) -> bool {
    clients.parsed().is_some_and(|Subnet(subnet)| subnet.prefix_len() == 0)
}
