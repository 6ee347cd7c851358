use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBE_VIP};

pub static RULE: Rule = Rule {
    code: "lost-on-takeover",
    severity: Severity::Error,
    finds: "A VIP, a listener or Services' addresses that the balancer in `observed.files` has, and that the new one \
        would not. Another image, setting or list of backends is a warning.",
    breaks: "Whoever uses that address or port is cut off. A node that is offline cannot pull another image.",
    example: Example::both(
        "observed:\n  files:\n    cp-1:\n      /etc/kubernetes/manifests/kube-vip.yaml: |\n        kind: Pod\n        spec:\n          containers:\n            - image: ghcr.io/kube-vip/kube-vip:v1.2.3\n              env: [{name: svc_enable, value: \"true\"}]\n",
        &[("", KUBE_VIP)],
        &[("", KUBE_VIP), ("{type: kube-vip}", "{type: kube-vip, env: {svc_enable: \"true\"}}")],
    ),
    check: None,
};
