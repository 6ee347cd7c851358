use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "missing-field",
    severity: RuleSeverity::Error,
    finds: "A field that is needed and has no default.",
    breaks: "fairlead does not guess what a host is for, or which balancer you want.",
    example: Example::breaking(HAPROXY, &[("worker-1, roles: [worker]", "worker-1")]),
};
