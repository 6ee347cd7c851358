use super::examples::EXISTING;
use super::{digitalocean, field};
use crate::balancers::digitalocean::ownership::Ownership;
use crate::balancers::digitalocean::settings::{Network, Protocol};
use crate::findings::examples::Example;
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "immutable-field",
    severity: RuleSeverity::Error,
    finds: "A name, id, region, VPC or network that is not the existing balancer's.",
    breaks: "Only a new balancer could have it. That has a new address, which no certificate or kubeconfig names.",
    example: Example::breaking(EXISTING, &[("region: fra1", "region: ams3")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    check_identity(cluster, findings);
    let Some((balancer, ours)) = digitalocean(cluster).and_then(|balancer| Some((balancer, balancer.ours(cluster)?)))
    else {
        return;
    };
    let fixed = [
        ("vpcId", balancer.vpc_id.as_deref(), ours.text("vpc_uuid")),
        ("network", balancer.network.map(Network::word), ours.network()),
        ("networkStack", balancer.network_stack.map(|stack| stack.word()), ours.network_stack()),
    ];
    for (name, wanted, actual) in fixed {
        if wanted.is_some_and(|wanted| !wanted.eq_ignore_ascii_case(actual)) {
            findings.add(finding(name, &actual.to_ascii_lowercase()));
        }
    }
    let is_http = |protocol| !matches!(protocol, Protocol::Tcp | Protocol::Udp);
    if ours.0.get("type").is("REGIONAL_NETWORK")
        && balancer.forwards(cluster).iter().any(|rule| is_http(rule.entry_protocol))
    {
        let message = "the balancer's type is REGIONAL_NETWORK, which cannot change and forwards only TCP and UDP";
        findings.add(RULE.finding(
            field("forwardingRules"),
            message,
            "State `forwardingRules` with `entryProtocol: tcp`.",
        ));
    }
}

pub fn check_identity(cluster: &Cluster, findings: &mut Findings) {
    if let Some(Ownership::Changed { field, actual }) =
        digitalocean(cluster).map(|balancer| balancer.ownership(cluster))
    {
        findings.add(finding(field, actual));
    }
}

/// For `diff`, where the old document tells what the balancer has even if nothing is observed.
pub fn compare(old: &Cluster, new: &Cluster, findings: &mut Findings) {
    let (Some(before), Some(after)) = (digitalocean(old), digitalocean(new)) else { return };
    if matches!(before.ownership(old), Ownership::Absent) {
        return;
    }
    let fixed = [
        ("name", before.name.as_deref().zip(after.name.as_deref())),
        ("region", before.region.as_deref().zip(after.region.as_deref())),
        ("id", before.id.as_deref().zip(after.id.as_deref())),
    ];
    for (name, values) in fixed {
        if let Some((actual, _)) = values.filter(|(actual, wanted)| actual != wanted) {
            findings.add(finding(name, actual));
        }
    }
}

fn finding(name: &str, actual: &str) -> Finding {
    let has = if actual.is_empty() { "none".into() } else { quoted(actual) };
    let message = format!("`{name}` cannot change, and this cluster's balancer has {has}");
    let hint = "Write what the balancer has. To replace it, `remove` it first; the new one gets another address.";
    RULE.finding(field(name), message, hint)
}
