use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBEKEY};

pub static RULE: Rule = Rule {
    code: "ambiguous-address",
    severity: Severity::Warning,
    finds: "An imported control-plane host whose SSH address differs from its internal one, or is all that is \
        known.",
    breaks: "API traffic could go over the wrong network, such as a public one behind NAT.",
    example: Example::breaking(KUBEKEY, &[("address: 192.0.2.11", "address: 203.0.113.11")]),
    check: None,
};
