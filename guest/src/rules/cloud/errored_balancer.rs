use super::examples::EXISTING;
use super::{LISTING, digitalocean};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "errored-balancer",
    severity: Severity::Error,
    finds: "A balancer whose status is `errored`.",
    breaks: "It will not become active by waiting.",
    example: Example::breaking(EXISTING, &[("status: active", "status: errored")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if let Some(ours) = balancer.ours(cluster).filter(|ours| ours.0.get("status").is("errored")) {
        let message = format!("DigitalOcean reports the balancer {} as errored", ours.id());
        let hint = "Have DigitalOcean repair it, or `remove` it and render again; the new one gets another address.";
        findings.add(RULE.finding(LISTING, message, hint).span(ours.0.get("status").span));
    }
}
