use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::quoted;

const RAISED: (&str, &str) = ("", "policy: {severity: {even-control-plane: error}}\n---\n");

pub static RULE: Rule = Rule {
    code: "overruled-policy",
    severity: RuleSeverity::Note,
    finds: "A severity that has no effect, because another policy sets the same rule and wins.",
    breaks: "Nothing. A document cannot switch off the rules that it is checked against.",
    example: Example::both(
        "",
        &[RAISED, ("", HAPROXY), ("", "policy: {severity: {even-control-plane: \"off\"}}\n")],
        &[RAISED, ("", HAPROXY)],
    ),
};

pub fn finding(code: &str, span: Span) -> Finding {
    let message = format!("this severity of {} has no effect: another policy sets it, and wins", quoted(code));
    RULE.finding("policy.severity", message, "Remove it, or ask that policy's owner to change theirs.").span(span)
}
