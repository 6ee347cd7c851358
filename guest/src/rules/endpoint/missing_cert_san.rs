use std::net::IpAddr;

use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "missing-cert-san",
    severity: RuleSeverity::LowerableError,
    finds: "A name that clients dial and that a probed server's certificate does not hold. One that only `certSANs` \
        lacks is a warning, since the plan moves no node to a name that does not verify.",
    breaks: "TLS passes through every balancer untouched, so clients check the API server's own certificate, and \
        fail with an x509 error.",
    example: Example::both(
        KUBE_VIP,
        &[("", "observed:\n  probes: [{address: \"192.0.2.12:6443\", certNames: [192.0.2.12]}]\n")],
        &[("", "observed:\n  probes: [{address: \"192.0.2.12:6443\", certNames: [192.0.2.12, 192.0.2.10]}]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    // k3s and RKE2 always name the loopback address.
    let is_built_in = |name: &String| name == "127.0.0.1" && !cluster.is_kubeadm();
    let required: Vec<_> = cluster.required_cert_names().into_iter().filter(|name| !is_built_in(name)).collect();
    let missing_from =
        |held: Vec<&str>| names(required.iter().filter(|name| !held.iter().any(|held| covers(held, name))));

    if let Some(stated) = cluster.stated.cert_sans.as_ref().filter(|stated| !stated.is_empty()) {
        let missing = missing_from(stated.iter().map(|name| &**name).collect());
        if !missing.is_empty() {
            let hint = format!(
                "Add {missing} there and in your installer's settings. A running cluster then needs new API server certificates."
            );
            findings.add(
                RULE.finding("cluster.certSANs", format!("`certSANs` lacks {missing}"), hint)
                    .severity(Severity::Warning),
            );
        }
    }
    for (probe, path) in super::probes(cluster).filter(|(probe, _)| probe.error.is_none()) {
        let missing = missing_from(probe.cert_names.iter().flatten().map(String::as_str).collect());
        if !missing.is_empty() {
            let message = format!(
                "the certificate at {} does not name {missing}",
                quoted(probe.address.as_deref().unwrap_or_default())
            );
            findings.add(RULE.finding(
                path,
                message,
                "Add the names to the installer's settings, and issue that server's certificate again.",
            ));
        }
    }
}

fn covers(held: &str, name: &str) -> bool {
    match (name.parse::<IpAddr>(), held.strip_prefix("*.")) {
        (Ok(address), _) => held.parse() == Ok(address),
        (_, Some(parent)) => name.split_once('.').is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(parent)),
        _ => held.eq_ignore_ascii_case(name),
    }
}
