use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "no-init-host",
    severity: RuleSeverity::Note,
    finds: "kube-vip on kubeadm with no `initHost`.",
    breaks: "The cluster is taken to exist, so no host gets kube-vip before `kubeadm init`, which cannot finish \
        without the VIP.",
    example: Example::breaking(KUBE_VIP, &[("  initHost: cp-1\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    // A survey tells whether the cluster runs.
    let is_unclear = cluster.stated.init_host.is_none() && !cluster.document.is_surveyed();
    if cluster.settings::<KubeVip>().is_some() && cluster.is_kubeadm() && is_unclear {
        let message = "there is no `initHost`, so no host gets the kube-vip pod that `kubeadm init` needs";
        findings.add(RULE.finding(
            "cluster.initHost",
            message,
            "For a new cluster, set `cluster.initHost` to the host that will run `kubeadm init`. For one that exists, \
            there is nothing to do.",
        ));
    }
}
