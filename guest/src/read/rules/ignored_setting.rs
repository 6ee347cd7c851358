use super::examples::KUBESPRAY;
use crate::findings::examples::Example;
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "ignored-setting",
    severity: RuleSeverity::Warning,
    finds: "A setting in an imported file that bears on the balancer, and is not carried over.",
    breaks: "The output may differ from what the file asks for.",
    example: Example::breaking(
        KUBESPRAY,
        &[(
            "  vars:\n",
            "  vars:\n    kube_vip_enabled: true\n    kube_vip_controlplane_enabled: true\n    kube_vip_arp_enabled: true\n    \
                kube_vip_address: 192.0.2.10\n    loadbalancer_apiserver: {address: 192.0.2.9}\n",
        )],
    )
    .in_op("check"),
};
