use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field, has_readable_rules};
use crate::balancers::digitalocean::settings::CheckProtocol;
use crate::balancers::digitalocean::wanted::{Forward, join_ports};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "unreachable-api",
    severity: RuleSeverity::Error,
    finds: "A DigitalOcean balancer with no rule from the endpoint's port to the API servers' port, with none for a port \
        that RKE2 needs, or with a check that they can never pass.",
    breaks: "The balancer comes up, and no client reaches the API through it.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: tcp, entryPort: 8132}]\n")],
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: tcp, entryPort: 6443}]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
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
    for port in join_ports(cluster).filter(|&port| is_readable && port != entry && lacks(port, port)) {
        let message =
            format!("no rule forwards port {port}, which {}'s nodes dial to join", cluster.distribution.title);
        let hint = format!("Add `{{entryProtocol: tcp, entryPort: {port}}}`.");
        findings.add(RULE.finding(field("forwardingRules"), message, hint));
    }
    let probe = balancer.probe(cluster);
    if probe.protocol == CheckProtocol::Http && probe.port == target && !findings.is_invalid(&field("healthCheck.port"))
    {
        let message =
            format!("the API servers do not answer plain HTTP on port {target}, so every droplet would count as dead");
        findings.add(RULE.finding(field("healthCheck.protocol"), message, "Write `https` or `tcp`."));
    }
}
