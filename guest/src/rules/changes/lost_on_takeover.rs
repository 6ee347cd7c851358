use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "lost-on-takeover",
    severity: Severity::Warning,
    finds: "Something that the balancer in `observed.files` has, and that the new one would not.",
    breaks: "A node that is offline cannot pull another image; Services lose their addresses with kube-vip's \
        `svc_enable`; a backend or a port disappears.",
    example: Example::both(
        "observed:\n  files:\n    worker-1:\n      /etc/kubernetes/manifests/haproxy.yml: |\n        kind: Pod\n        spec: {containers: [{name: haproxy, image: \"haproxy:2.9.6-alpine\"}]}\n",
        &[("", HAPROXY)],
        &[("", HAPROXY), ("{type: haproxy}", "{type: haproxy, image: \"haproxy:2.9.6-alpine\"}")],
    ),
    check: None,
};
