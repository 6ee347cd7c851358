use super::examples::EMPTY_ACCOUNT;
use super::{digitalocean, field};
use crate::balancers::digitalocean::settings::Protocol;
use crate::balancers::digitalocean::wanted::Forward;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "terminated-tls",
    severity: RuleSeverity::Error,
    finds: "A forwarding rule that does not pass the API's TLS through.",
    breaks: "Client certificates never reach the API server, so kubelets and administrators cannot log in.",
    example: Example::both(
        EMPTY_ACCOUNT,
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: https, entryPort: 443, certificateId: 5e6f}]\n")],
        &[("fra1\n", "fra1\n    forwardingRules: [{entryProtocol: https, entryPort: 443, tlsPassthrough: true}]\n")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(balancer) = digitalocean(cluster) else { return };
    let rules: Vec<_> = match &balancer.forwarding_rules {
        Some(rules) => rules.iter().map(Forward::stated).collect(),
        None => balancer.forwards(cluster).into_iter().map(Some).collect(),
    };
    for (index, forward) in rules.into_iter().enumerate() {
        let Some(forward) = forward else { continue };
        let is_for_api = forward.entry_port == cluster.endpoint.port && !forward.is_udp();
        let is_raw = forward.entry_protocol == Protocol::Tcp && forward.target_protocol == Protocol::Tcp;
        if is_for_api && !forward.passes_tls && !is_raw {
            let message = format!(
                "the balancer would end the API's TLS on port {}, so no client certificate would reach an API server",
                forward.entry_port
            );
            let hint =
                "In `forwardingRules`, use `https` with `tlsPassthrough: true` and no `certificateId`, or `tcp`.";
            findings.add(RULE.finding(field(format_args!("forwardingRules[{index}]")), message, hint));
        }
    }
}
