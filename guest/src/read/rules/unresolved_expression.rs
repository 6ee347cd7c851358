use super::examples::KUBESPRAY;
use crate::findings::examples::Example;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;

pub static RULE: Rule = Rule {
    code: "unresolved-expression",
    severity: RuleSeverity::Error,
    finds: "A Jinja expression, a Go template or an encrypted value where an address or a setting is needed. A plain \
        reference to another variable is followed, and is not one.",
    breaks: "Only the installer can work it out, and a guess could send traffic to the wrong machine.",
    example: Example::breaking(KUBESPRAY, &[("ip: 192.0.2.11", "ip: \"{{ ansible_default_ipv4.address }}\"")])
        .in_op("check"),
};

pub fn finding(variable: &str, what: &str, span: Span) -> Finding {
    let hint = "Write the value itself, or give it with `--set` or in a fairlead document beside this file.";
    RULE.finding("", format!("`{variable}` holds {what}, which is not worked out here"), hint).span(span)
}
