use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBE_VIP};

pub static RULE: Rule = Rule {
    code: "no-init-host",
    severity: Severity::Note,
    finds: "kube-vip on kubeadm with no `initHost`.",
    breaks: "The cluster is taken to exist, so no host gets kube-vip before `kubeadm init`, which cannot finish \
        without the VIP.",
    example: Example::breaking(KUBE_VIP, &[("  initHost: cp-1\n", "")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::kube_vip(cluster).is_some() && cluster.is_kubeadm() && cluster.stated.init_host.is_none() {
        let message = "with no `initHost`, the cluster is taken to exist, and no host gets kube-vip's bootstrap form";
        findings.add(RULE.finding(
            "cluster.initHost",
            message,
            "For a new cluster, set `cluster.initHost` to the host that will run `kubeadm init`.",
        ));
    }
}
