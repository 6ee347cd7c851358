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
            "  vars:\n    loadbalancer_apiserver_localhost: true\n    loadbalancer_apiserver: {address: 192.0.2.10}\n",
        )],
    )
    .in_op("check"),
};
