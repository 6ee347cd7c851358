use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::spelling::nearest;
use crate::syntax::Entry;
use crate::syntax::path::Path;
use crate::words::{quoted, suggest};

pub static RULE: Rule = Rule {
    code: "unknown-field",
    severity: RuleSeverity::Error,
    finds: "A field that the document does not have.",
    breaks: "A mistyped field would be ignored, and its default used. Keys that start with `x-` are allowed, as a \
        place for YAML anchors.",
    example: Example::breaking(HAPROXY, &[("endpoint", "endpiont")]),
};

pub fn report(entry: &Entry, parent: Path, known: &[&str], findings: &mut Findings) {
    if findings.count_if_flooded(&RULE) {
        return;
    }
    let place = if matches!(parent, Path::Root) { "the top level".into() } else { format!("`{parent}`") };
    let message = format!("{place} has no field {}", quoted(&entry.key));
    let path = Path::Key(&parent, &entry.key);
    let meant = nearest(&entry.key, known.iter().copied()).map_or(path, |key| Path::Key(&parent, key));
    let finding = RULE.finding(path, message, suggest(&entry.key, known));
    findings.add(finding.span(entry.key_span).invalidates(meant));
}
