use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::{Cause, Span, SyntaxError};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "invalid-syntax",
    severity: RuleSeverity::Error,
    finds: "A file that does not parse, or a mapping with the same key twice.",
    breaks: "Nothing in the file can be trusted, so nothing is checked until it is mended. Tools disagree about \
        which of two equal keys wins.",
    example: Example::breaking(HAPROXY, &[("{type: haproxy}", "{type: haproxy")]),
};

pub fn from_parser(error: &SyntaxError, path: &str, span: Span) -> Finding {
    let (rule, hint) = if error.cause == Cause::OverLimit {
        (
            &super::limit_exceeded::RULE,
            "Send only what describes the cluster. `explain limit-exceeded` lists the limits.",
        )
    } else {
        (&RULE, "Check the indentation, quotes and brackets here and on the lines before.")
    };
    rule.finding(path, &error.message, hint).span(span)
}

pub fn repeated_key(entry: &crate::syntax::Entry) -> Finding {
    let message = format!("the key {} appears twice in one mapping", quoted(&entry.key));
    RULE.finding("", message, "Keep one of them. Two list items each need their own dash.").span(entry.key_span)
}
