use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field, has_readable_rules};
use crate::balancers::digitalocean::CheckProtocol;
use crate::balancers::digitalocean::wanted::{Forward, rke2_ports};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "unreachable-api",
    severity: Severity::Error,
    finds: "A DigitalOcean balancer with no rule from the endpoint's port to the API servers' port, with none for a port \
        that RKE2 needs, or with a check that they can never pass.",
    breaks: "The balancer comes up, and no client reaches the API through it.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: tcp, entryPort: 8132}]\n")],
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: tcp, entryPort: 6443}]\n")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let (target, forwards) = (cluster.api_port, balancer.forwards(cluster));
    let lacks = |entry, target| {
        let leads_there = |rule: &Forward| rule.entry_port == entry && rule.target_port == target && !rule.is_udp();
        !forwards.iter().any(leads_there)
    };
    let (entry, is_readable) = (cluster.endpoint.port, has_readable_rules(balancer, findings));
    if is_readable && lacks(entry, target) {
        let message = format!("no rule leads from the endpoint's port {entry} to the API servers' port {target}");
        let hint = format!(
            "Add `{{entryProtocol: https, entryPort: {entry}, targetPort: {target}}}`, or correct `cluster.endpoint.port` and `cluster.apiServerPort`."
        );
        findings.add(RULE.finding(field("forwardingRules"), message, hint));
    }
    for port in rke2_ports(cluster).iter().filter(|&&port| is_readable && port != entry && lacks(port, port)) {
        let message = format!("no rule forwards port {port}, which RKE2's nodes dial to join");
        let hint = format!("Add `{{entryProtocol: tcp, entryPort: {port}}}`.");
        findings.add(RULE.finding(field("forwardingRules"), message, hint));
    }
    let probe = balancer.probe(cluster);
    if probe.protocol == CheckProtocol::Http && probe.port == target && !findings.is_spoiled(&field("healthCheck.port"))
    {
        let message =
            format!("the API servers do not answer plain HTTP on port {target}, so every droplet would count as dead");
        findings.add(RULE.finding(field("healthCheck.protocol"), message, "Write `https` or `tcp`."));
    }
}
