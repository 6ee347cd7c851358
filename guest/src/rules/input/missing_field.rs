use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "missing-field",
    severity: Severity::Error,
    finds: "A field that is needed and has no default.",
    breaks: "fairlead does not guess what a host is for, or which balancer you want.",
    example: Example::breaking(HAPROXY, &[("worker-1, roles: [worker]", "worker-1")]),
    check: None,
};
