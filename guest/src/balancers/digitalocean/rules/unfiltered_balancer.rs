use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::balancers::digitalocean::listing::Listed;
use crate::balancers::digitalocean::settings::Network;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "unfiltered-balancer",
    severity: RuleSeverity::LowerableError,
    finds: "A list of allowed clients, while the balancer is public and lets everybody in. If the plan \
        closes it, this is a warning.",
    breaks: "The API is open to the internet. kops accepts such a list and never applies it.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[("fra1\n", "fra1\n    allowedClients: [198.51.100.0/24, 0.0.0.0/0]\n")],
        &[("fra1\n", "fra1\n    allowedClients: [198.51.100.0/24]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let Some(subnets) = &balancer.allowed_clients else { return };
    let ours = balancer.ours(cluster);
    let is_internal =
        ours.map_or(balancer.network == Some(Network::Internal), |ours| ours.0.get("network").is("internal"));
    let (everybody, some): (Vec<_>, Vec<_>) =
        subnets.iter().map(|subnet| subnet.0).partition(|subnet| subnet.prefix_len() == 0);
    let is_open = |ours: Listed| ours.allowed_clients().all(|source| source.ends_with("/0"));
    let (message, hint) = match everybody.first() {
        _ if is_internal => return,
        None if subnets.is_empty() && !findings.any_invalid(|path| path.starts_with(&field("allowedClients"))) => (
            "an empty list lets everybody in".into(),
            "List the clients' subnets, or write `0.0.0.0/0` if that is meant.",
        ),
        _ if some.is_empty() => return,
        Some(all) => (format!("{all} lets everybody in, whatever else is listed"), "Remove it, or the other subnets."),
        None if ours.is_some_and(is_open) => {
            let hint = "Check that the list covers the nodes' public addresses too, then carry out the plan.";
            let finding = RULE.finding(field("allowedClients"), "the balancer lets everybody in at present", hint);
            return findings.add(finding.severity(Severity::Warning));
        }
        None => return,
    };
    findings.add(RULE.finding(field("allowedClients"), message, hint));
}
