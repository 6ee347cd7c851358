use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field, require, require_identity};
use crate::balancers::digitalocean::settings::{CheckProtocol, DigitalOcean, Protocol};
use crate::balancers::digitalocean::wanted::{Forward, NAMED_SIZES};
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::Port;
use std::collections::BTreeSet;

pub static RULE: Rule = Rule {
    code: "refused-setting",
    severity: RuleSeverity::Error,
    finds: "A forwarding rule, health check or size that DigitalOcean's API does not take.",
    breaks: "The request would fail with status 422, in the middle of the plan.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[("fra1\n", "fra1\n    healthCheck: {protocol: tcp, path: /readyz}\n")],
        &[("fra1\n", "fra1\n    healthCheck: {protocol: https, path: /readyz}\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    require_identity(balancer, findings);
    require(balancer.region.is_some(), &field("region"), "Add the droplets' region, such as `region: fra1`.", findings);
    check_rules(balancer, cluster, findings);

    let (probe, path) = (balancer.probe(cluster), field("healthCheck.path"));
    if probe.protocol != CheckProtocol::Tcp {
        require(probe.path.is_some(), &path, "Add what the probe asks for, such as `path: /readyz`.", findings);
    } else if probe.path.is_some() && !findings.is_invalid(&field("healthCheck.protocol")) {
        findings.add(RULE.finding(path, "a TCP check has no path", "Add `protocol: https`, or remove `path`."));
    }

    let is_named = |nodes| NAMED_SIZES.iter().any(|(size, _)| *size == nodes);
    if let Some(nodes) = balancer.size_unit.filter(|nodes| balancer.needs_named_size() && !is_named(nodes.0)) {
        let message = format!("this region has no balancers of {nodes} nodes");
        findings.add(RULE.finding(field("sizeUnit"), message, "Write 1, 3 or 6."));
    }
}

fn check_rules(balancer: &DigitalOcean, cluster: &Cluster, findings: &mut Findings) {
    let Some(rules) = &balancer.forwarding_rules else {
        if let Some((message, hint)) = reserved(cluster.endpoint.port) {
            findings.add(RULE.finding("cluster.endpoint.port", message, hint));
        }
        return;
    };
    let mut entries = BTreeSet::new();
    for (index, rule) in rules.iter().enumerate() {
        let path = field(format_args!("forwardingRules[{index}]"));
        require(
            rule.entry_protocol.is_some(),
            &format!("{path}.entryProtocol"),
            "Add it, such as `entryProtocol: https`.",
            findings,
        );
        require(rule.entry_port.is_some(), &format!("{path}.entryPort"), "Add it, such as `entryPort: 443`.", findings);
        let Some(forward) = Forward::stated(rule) else { continue };
        let is_repeat = !entries.insert((forward.entry_port, forward.is_udp()));
        let repeat = is_repeat.then_some(("an earlier rule has this entry port", "Keep one of the two."));
        for (message, hint) in [reserved(forward.entry_port), repeat, mismatch(&forward)].into_iter().flatten() {
            findings.add(RULE.finding(&path, message, hint));
        }
    }
}

/// A message and its hint.
type Fault = (&'static str, &'static str);

fn reserved(port: Port) -> Option<Fault> {
    (50053..=50055)
        .contains(&port.0)
        .then_some(("DigitalOcean keeps the ports 50053 to 50055 for itself", "Choose another port."))
}

fn mismatch(forward: &Forward) -> Option<Fault> {
    let (entry, target) = (forward.entry_protocol, forward.target_protocol);
    let is_encrypted = entry.can_pass_tls() || entry == Protocol::Http3;
    Some(if target == Protocol::Http3 {
        ("droplets cannot be reached by `http3`", "Set `targetProtocol` to `http`, `https` or `http2`.")
    } else if (entry == Protocol::Udp) != (target == Protocol::Udp) {
        ("the rule is UDP on one side only", "Use `udp` on both sides or on neither.")
    } else if forward.passes_tls && !(entry.can_pass_tls() && target.can_pass_tls()) {
        (
            "TLS passes through only with `https` or `http2` on both sides",
            "Change the protocols, or set `tlsPassthrough: false`.",
        )
    } else if is_encrypted && forward.passes_tls == forward.certificate.is_some() {
        (
            "an encrypted entry needs either TLS passthrough or a certificate",
            "State exactly one of `tlsPassthrough: true` and `certificateId`.",
        )
    } else if !is_encrypted && forward.certificate.is_some() {
        ("an entry without TLS has no use for a certificate", "Remove `certificateId`, or set `entryProtocol: https`.")
    } else {
        return None;
    })
}
