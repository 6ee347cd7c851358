//! Lets a document whose secrets were withheld render for a preview.

use crate::findings::input::missing_field;
use crate::findings::{Findings, Severity};
use crate::syntax::path::Path;
use crate::syntax::{Node, Value};
use crate::values::Secret;

/// Short enough for VRRP, which reads only 8 characters.
const STAND_IN: &str = "withheld";

/// Puts a made-up word in the place of each placeholder, and warns of it.
pub fn fill(tree: &mut Node, findings: &mut Findings) {
    visit(tree, Path::Root, findings);
}

fn visit(node: &mut Node, path: Path, findings: &mut Findings) {
    match &mut node.value {
        Value::List(items) => {
            items.iter_mut().enumerate().for_each(|(at, item)| visit(item, Path::Index(&path, at), findings));
        }
        Value::Map(entries) => {
            entries.iter_mut().for_each(|entry| visit(&mut entry.node, Path::Key(&path, &entry.key), findings));
        }
        Value::Plain(text) | Value::Quoted(text) if Secret::has_placeholder(text) => {
            *text = Secret::fill_placeholders(text, STAND_IN).into();
            let message = format!("a secret in `{path}` was withheld, so the output has the word `{STAND_IN}` there");
            let finding = missing_field::RULE.finding(path, message, "Put the secret in before you use the output.");
            findings.add(finding.span(node.span).severity(Severity::Warning));
        }
        _ => {}
    }
}
