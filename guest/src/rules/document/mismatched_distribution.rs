use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Distribution};

pub static RULE: Rule = Rule {
    code: "mismatched-distribution",
    severity: RuleSeverity::Warning,
    finds: "A `distribution` other than the one that `kubernetesVersion` belongs to.",
    breaks: "fairlead goes by `distribution`. If the version is the right one of the two, the files go where nothing \
        reads them.",
    example: Example::both(
        KUBE_VIP,
        &[("v1.33.4", "v1.33.4+k3s1\n  distribution: kubeadm")],
        &[("v1.33.4", "v1.33.4+k3s1")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if let Some(meant) = cluster.version().and_then(Distribution::of).filter(|meant| *meant != cluster.distribution) {
        let message = format!("the distribution is {}, but the version is one of {meant}", cluster.distribution);
        findings.add(RULE.finding("cluster.distribution", message, "Remove `distribution`, or correct the version."));
    }
}
