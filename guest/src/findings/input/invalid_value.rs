use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "invalid-value",
    severity: RuleSeverity::Error,
    finds: "A value of the wrong kind, out of range, or with characters that its field does not allow.",
    breaks: "The program that gets it would refuse to start or, worse, read part of it as further configuration.",
    example: Example::breaking(KUBE_VIP, &[("kube-vip", "kubevip")]),
};
