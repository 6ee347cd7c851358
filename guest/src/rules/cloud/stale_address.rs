use super::digitalocean;
use super::examples::EXISTING;
use crate::balancers::digitalocean::ownership::Standing;
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "stale-address",
    severity: Severity::Warning,
    finds: "An `endpoint.address` that DigitalOcean has not given to the balancer.",
    breaks: "fairlead goes by the assigned address. Whatever else uses the stated one does not reach the API.",
    example: Example::both(
        EXISTING,
        &[("cluster:\n", "cluster:\n  endpoint: {address: 203.0.113.7}\n")],
        &[("cluster:\n", "cluster:\n  endpoint: {address: 203.0.113.9}\n")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let Some(stated) = cluster.endpoint.address else { return };
    let message = match balancer.standing(cluster) {
        Standing::Ours(ours) => match ours.ready_address() {
            Some(assigned) if assigned != stated && ours.text("ipv6").parse() != Ok(stated) => {
                format!("the balancer's address is {assigned}, not {stated}")
            }
            _ => return,
        },
        Standing::Absent => format!("the balancer does not exist, and a new one will not get {stated}"),
        _ => return,
    };
    findings.add(RULE.finding("cluster.endpoint.address", message, "Remove it: DigitalOcean assigns the address."));
}
