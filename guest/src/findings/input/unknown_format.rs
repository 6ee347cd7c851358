use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::{Node, Source};
use crate::words::{quoted, some_of};

pub static RULE: Rule = Rule {
    code: "unknown-format",
    severity: RuleSeverity::Error,
    finds: "A file, or network data, in none of the formats that are read.",
    breaks: "Its hosts and settings would be left out without a word.",
    example: Example::both("", &[("", "kind: Deployment\n")], &[("", HAPROXY)]),
};

pub fn of_file(source: &Source, first_document: Option<&Node>, is_network_data: bool, formats: &[&str]) -> Finding {
    let formats = &*format!("Give a fairlead document, or a file of one of these: {}.", formats.join(", "));
    let (what, hint) = match first_document {
        None => ("is empty".into(), formats),
        Some(_) if is_network_data => {
            ("is one host's network data, not a cluster".into(), "Put its text under that host's `networkData`.")
        }
        Some(node) => match node.get("kind").str() {
            Some(kind) => (format!("holds a {}, which describes no cluster that is known here", quoted(kind)), formats),
            None => ("is in no known format".into(), formats),
        },
    };
    let span = first_document.map_or(source.span, |node| node.get("kind").span.or(node.span));
    RULE.finding("", format!("{} {what}", quoted(source.name)), hint).span(span)
}

/// For an object of a known API group, whose kinds are `known`.
pub fn of_kind(object: &Node, known: &[&str]) -> Finding {
    let kind = object.get("kind");
    let message = match kind.str() {
        Some(word) => format!("the kind {} is not known", quoted(word)),
        None => "this object has no `kind`".into(),
    };
    let hint = format!("Write its `kind`; these are read: {}.", some_of(known, usize::MAX));
    RULE.finding("", message, hint).span(kind.span.or(object.get("apiVersion").span))
}
