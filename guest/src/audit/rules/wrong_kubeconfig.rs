use super::examples::manifest;
use crate::audit::kube_vip::KubeVip;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "wrong-kubeconfig",
    severity: RuleSeverity::ErrorOrWarning,
    finds: "A kube-vip static pod with `admin.conf` during `kubeadm init` from Kubernetes 1.29, or with \
        `super-admin.conf` on a host that joins. It is an error only where Cluster API is certain to create a \
        cluster so.",
    breaks: "`admin.conf` gets its rights through the VIP, which needs those rights, so init hangs. Only the host \
        that ran init has `super-admin.conf`, so on the others kube-vip does not start.",
    example: manifest(
        "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\nspec:\n  version: v1.33.4\n  kubeadmConfigSpec:\n    files:\n      - path: /etc/kubernetes/manifests/kube-vip.yaml\n        content: |\n          kind: Pod\n          spec:\n            containers:\n              - image: ghcr.io/kube-vip/kube-vip:v1.2.3\n                args: [manager, --controlplane, --arp, --address=192.0.2.10]\n            volumes:\n              - hostPath: {path: /etc/kubernetes/admin.conf}\n",
        &[],
        &[(
            "",
            "    preKubeadmCommands:\n      - test ! -f /run/kubeadm/kubeadm.yaml || sed -i /hostPath/s/admin/super-admin/ /etc/kubernetes/manifests/kube-vip.yaml\n",
        )],
    ),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    const SWITCH: &str = "In `preKubeadmCommands`, and only where /run/kubeadm/kubeadm.yaml exists, change this path to \
        `/etc/kubernetes/super-admin.conf`. Change it back in `postKubeadmCommands`.";
    let is_super = |pod: &KubeVip| pod.kubeconfig.as_ref().is_some_and(|path| path.text.ends_with("super-admin.conf"));
    let pods = || subject.kube_vips().filter(|pod| pod.is_static_pod && pod.kubeconfig.is_some());
    let has_both_forms = pods().any(is_super) && !pods().all(is_super);
    for pod in pods().filter(|pod| !pod.is_kubeconfig_switched && !has_both_forms) {
        let creating = subject.cluster.filter(|cluster| cluster.is_kubeadm() && cluster.stated.init_host.is_some());
        let version =
            pod.machines.as_ref().map(|machines| machines.version.as_ref()).or(creating.map(Cluster::version));
        let (message, hint, severity) = match (is_super(pod), &pod.machines, version) {
            (true, Some(machines), _) if machines.is_single => continue,
            (true, machines, _) => (
                "only the host that ran `kubeadm init` has this file, so on any other kube-vip does not start",
                "Keep this form for that host during init. Afterwards, and on the others, write `/etc/kubernetes/admin.conf`.",
                if machines.is_some() { Severity::Warning } else { Severity::Note },
            ),
            (false, machines, Some(version)) if version.is_none_or(|version| version.is_at_least(1, 29)) => (
                "from Kubernetes 1.29, this file has no rights during `kubeadm init`, which then hangs",
                if machines.is_some() {
                    SWITCH
                } else {
                    "On the first host, write `/etc/kubernetes/super-admin.conf` until init is done."
                },
                if machines.is_some() && version.is_some() { Severity::Error } else { Severity::Warning },
            ),
            _ => continue,
        };
        let span = pod.kubeconfig.as_ref().map(|path| path.span).unwrap_or_default();
        found.push(RULE.finding("", message, hint).span(span).severity(severity));
    }
}
