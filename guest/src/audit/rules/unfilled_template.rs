use super::examples::{HAPROXY, config};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unfilled-template",
    severity: RuleSeverity::Error,
    finds: "A config or a manifest that is still a template, for Jinja, Helm, ERB, envsubst or sed.",
    breaks: "What the program will read is not known until the template is filled in, so any verdict would be a \
        guess.",
    example: config(HAPROXY, &[(":8443", ":{{ port }}")], &[]),
};

pub fn finding(file: &str, span: Span) -> Finding {
    let message = format!("{} is a template, with a part that is yet to be filled in", quoted(file));
    RULE.finding("", message, "Give the file as it is on the host, after the template is filled in.").span(span)
}
