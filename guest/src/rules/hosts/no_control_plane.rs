use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry, Host};

pub static RULE: Rule = Rule {
    code: "no-control-plane",
    severity: RuleSeverity::Error,
    finds: "A cluster with no active control-plane host.",
    breaks: "The balancer would have nowhere to send a connection.",
    example: Example::breaking(HOSTED, &[("[control-plane]", "[worker]")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    // A provider finds its own backends, so there the hosts need not be listed.
    let needs_no_hosts =
        cluster.balancer.entry() == Entry::Provider && cluster.hosts.is_empty() && !cluster.has_proxy_beside;
    if cluster.active_control_planes().next().is_some() || needs_no_hosts || super::may_be_miscounted(findings) {
        return;
    }
    findings.add(if cluster.hosts.iter().any(Host::is_control_plane) {
        RULE.finding(
            "hosts",
            "every control-plane host is draining or absent",
            "Keep at least one `active`: add the new one first.",
        )
    } else if cluster.hosts.is_empty() && cluster.balancer.entry() == Entry::Vip {
        let hint = "List the hosts that run an API server. If Cluster API is to make them, use `render -o capi`, or list \
                    this under a kustomization's `transformers`.";
        RULE.finding("hosts", "no host has the role `control-plane`", hint)
    } else {
        RULE.finding(
            "hosts",
            "no host has the role `control-plane`",
            "Give that role to the hosts that run an API server.",
        )
    });
}
