use crate::findings::examples::{Example, KUBEKEY};
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "limit-exceeded",
    severity: RuleSeverity::Error,
    finds: "Input that is larger or deeper than the engine takes.",
    breaks: "The limits keep one request from using unbounded time or memory: 64 MiB, 8 million values, 100,000 \
        hosts (ranges included), 64 levels of nesting, aliases that add no more than 100,000 values beyond \
        one for each byte of their file, and fuel and an output size for your own templates and rules.",
    example: Example::breaking(KUBEKEY, &[("[node2]", "[\"node[2:2000000]\"]")]),
};
