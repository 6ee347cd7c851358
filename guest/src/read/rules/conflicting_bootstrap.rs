use super::examples::CLUSTER_API;
use crate::findings::examples::Example;
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "conflicting-bootstrap",
    severity: RuleSeverity::LowerableError,
    finds: "Something in Cluster API's objects that works against the balancer that `-o capi` or `fn` puts in: a \
        command, a file or a ClusterClass's patch that sets up another one, or another endpoint or port. What may be \
        harmless is a warning.",
    breaks: "A new machine fails to start its API server or never gets the VIP, or two programs hold the VIP at once.",
    example: Example::breaking(
        CLUSTER_API,
        &[("- swapoff -a", "- kube-vip manifest pod --arp > /etc/kubernetes/manifests/kube-vip.yaml")],
    )
    .in_op("render -o capi"),
};
