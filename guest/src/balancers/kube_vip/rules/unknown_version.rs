use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "unknown-version",
    severity: RuleSeverity::Warning,
    finds: "kube-vip with no Kubernetes version to bootstrap by, or with an image whose tag is not a version.",
    breaks: "fairlead assumes a current version. Before Kubernetes 1.29 there is no super-admin.conf, so init \
        would hang; before v0.9, kube-vip reads its prefix from another variable.",
    example: Example::breaking(KUBE_VIP, &[("  kubernetesVersion: v1.33.4\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = cluster.settings::<KubeVip>() else { return };
    if cluster.is_kubeadm() && cluster.stated.init_host.is_some() && cluster.version().is_none() {
        let message = "no Kubernetes version is given, so kube-vip's first pod is made for 1.29 or later";
        findings.add(RULE.finding("cluster.kubernetesVersion", message, "Set `cluster.kubernetesVersion`."));
    }
    if settings.image.is_some() && settings.image_version().is_none() {
        let message = "the image's tag is not a version, so kube-vip is given the variables of v0.9 and later";
        findings.add(RULE.finding(
            "cluster.balancer.image",
            message,
            "Use a tag such as `v1.2.3`. A digest may follow it.",
        ));
    }
}
