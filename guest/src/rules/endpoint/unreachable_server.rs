use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unreachable-server",
    severity: RuleSeverity::Warning,
    finds: "An endpoint or a backend that did not complete a TLS handshake for `check --probe`.",
    breaks: "Clients on the same network cannot reach it either.",
    example: Example::both(
        KUBE_VIP,
        &[("", "observed:\n  probes: [{address: \"192.0.2.12:6443\", error: connection refused}]\n")],
        &[("", "observed:\n  probes: [{address: \"192.0.2.12:6443\", certNames: [192.0.2.10]}]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (probe, path) in super::probes(cluster) {
        let Some(error) = &probe.error else { continue };
        let message =
            format!("{} does not answer: {}", quoted(probe.address.as_deref().unwrap_or_default()), quoted(error));
        findings.add(RULE.finding(
            path,
            message,
            "Check that the server runs, and that no firewall is in the way from here.",
        ));
    }
}
