use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::{Cluster, Entry};
use crate::rules::hosts::may_be_miscounted;

pub static RULE: Rule = Rule {
    code: "redundant-proxy",
    severity: RuleSeverity::Warning,
    finds: "A node-local balancer on k3s or RKE2, or in a cluster with no host to run it on. `localProxy` \
        on k3s or RKE2 is a note.",
    breaks: "Agents of k3s and RKE2 balance over the servers by themselves once they have joined. With no worker \
        that is not also control plane, nothing is deployed.",
    example: Example::breaking(HAPROXY, &[("  - {name: worker-1, roles: [worker]}\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.balancer.local_proxy().is_some() && cluster.local_proxy().is_none() {
        let message = format!("{} agents already have a proxy of their own, so none is added", cluster.distribution);
        findings.add(RULE.finding("cluster.balancer.localProxy", message, "Remove it.").severity(Severity::Note));
    }
    let may_have_more = may_be_miscounted(findings);
    let (message, hint) = match cluster.placement().next() {
        _ if cluster.balancer.entry() != Entry::LocalProxy || cluster.hosts.is_empty() => return,
        None if !may_have_more => (
            "no host gets a proxy: there is no worker that is not also control plane".into(),
            "Nothing to change if workers come later. Control-plane hosts use their own API server.",
        ),
        Some(_) if !cluster.is_kubeadm() => (
            format!("{} agents already balance over the servers once they have joined", cluster.distribution),
            "To give joining nodes and users one address, use `kube-vip` or `keepalived`.",
        ),
        _ => return,
    };
    findings.add(RULE.finding("cluster.balancer.type", message, hint));
}
