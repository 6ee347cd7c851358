use super::examples::EXISTING;
use super::{LISTING, digitalocean};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "errored-balancer",
    severity: RuleSeverity::Error,
    finds: "A balancer whose status is `errored`.",
    breaks: "It will not become active by waiting.",
    example: Example::breaking(EXISTING, &[("status: active", "status: errored")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    if let Some(ours) = balancer.ours(cluster).filter(|ours| ours.0.get("status").is("errored")) {
        let message = format!("DigitalOcean reports the balancer {} as errored", ours.id());
        let hint = "Have DigitalOcean repair it, or `remove` it and render again; the new one gets another address.";
        findings.add(RULE.finding(LISTING, message, hint).span(ours.0.get("status").span));
    }
}
