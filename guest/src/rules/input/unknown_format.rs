use crate::findings::{Finding, Severity};
use crate::resolve::is_network_data;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};
use crate::syntax::{Node, Source};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unknown-format",
    severity: Severity::Error,
    finds: "A file, or network data, in none of the formats that are read.",
    breaks: "Its hosts and settings would be left out without a word.",
    example: Example::both("", &[("", "kind: Deployment\n")], &[("", HAPROXY)]),
    check: None,
};

pub fn of_file(source: &Source, first_document: Option<&Node>) -> Finding {
    const FORMATS: &str =
        "Give a fairlead document, or a file of KubeKey, kubespray, SIP, kops or `kubectl get nodes`.";
    let (what, hint) = match first_document {
        None => ("is empty".into(), FORMATS),
        Some(node) if is_network_data(node) => {
            ("is one host's network data, not a cluster".into(), "Put its text under that host's `networkData`.")
        }
        Some(node) => match node.get("kind").str() {
            Some(kind) => (format!("holds a {}, which describes no cluster that is known here", quoted(kind)), FORMATS),
            None => ("is in no known format".into(), FORMATS),
        },
    };
    let span = first_document.map_or(source.span, |node| node.get("kind").span.or(node.span));
    RULE.finding("", format!("{} {what}", quoted(source.name)), hint).span(span)
}
