use super::digitalocean;
use super::examples::EMPTY_ACCOUNT;
use crate::balancers::digitalocean::ownership::Ownership;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "stale-address",
    severity: RuleSeverity::LowerableError,
    finds: "An `endpoint.address` that DigitalOcean has not given to the balancer. If the balancer exists, this is a \
        warning.",
    breaks: "A new balancer would be made beside the one that has that address. Whatever uses the stated address does \
        not reach the planned balancer.",
    example: Example::breaking(EMPTY_ACCOUNT, &[("cluster:\n", "cluster:\n  endpoint: {address: 203.0.113.7}\n")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let Some(stated) = cluster.endpoint.address else { return };
    let (message, severity) = match balancer.ownership(cluster) {
        Ownership::Ours(ours) => match ours.ready_address() {
            Some(assigned) if assigned != stated && ours.text("ipv6").parse() != Ok(stated) => {
                (format!("the balancer's address is {assigned}, not {stated}"), Severity::Warning)
            }
            _ => return,
        },
        Ownership::Absent => {
            (format!("the balancer does not exist, and a new one will not get {stated}"), Severity::Error)
        }
        _ => return,
    };
    let hint =
        "Remove it: DigitalOcean assigns the address. If a balancer has it already, state that one's name and tag.";
    findings.add(RULE.finding("cluster.endpoint.address", message, hint).severity(severity));
}
