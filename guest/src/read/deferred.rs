//! Findings about imported values, held back until all inputs are merged: a later file or `set` may replace the value.

use std::collections::{BTreeMap, HashSet};

use crate::findings::{Finding, Findings, Severity};
use crate::syntax::path::Path;
use crate::syntax::{Node, Span, Value};
use crate::values::HostName;

/// An unresolved value is a text of this character and the index of its finding.
const UNRESOLVED_MARK: char = '\0';

/// The findings' paths are filled in from where the values end up.
#[derive(Default)]
pub struct DeferredFindings {
    unresolved: Vec<Finding>,
    guesses: BTreeMap<Span, Finding>,
}

pub fn is_unresolved(node: &Node) -> bool {
    node.raw().is_some_and(|text| text.starts_with(UNRESOLVED_MARK))
}

impl DeferredFindings {
    /// Makes a node that stands in for a value which could not be worked out, such as a Jinja expression.
    pub fn unresolved<'a>(&mut self, finding: Finding) -> Node<'a> {
        let stand_in = Node::text(format!("{UNRESOLVED_MARK}{}", self.unresolved.len()), finding.span);
        self.unresolved.push(finding);
        stand_in
    }

    /// Notes a value that is used though it may be wrong. Equal messages are reported once.
    pub fn guess(&mut self, value: &Node, finding: Finding) {
        self.guesses.insert(value.span, finding.span(value.span));
    }

    /// Reports those whose values are still in the merged tree, and blanks the unresolved values.
    pub fn report(&self, tree: &mut Node, findings: &mut Findings) {
        if !self.unresolved.is_empty() || !self.guesses.is_empty() {
            self.visit(tree, Path::Root, None, &mut HashSet::new(), findings);
        }
    }

    fn visit<'d>(
        &'d self,
        node: &mut Node,
        path: Path,
        host: Option<&HostName>,
        said: &mut HashSet<&'d str>,
        findings: &mut Findings,
    ) {
        let placed = |finding: &Finding| Finding {
            path: path.to_string(),
            hosts: host.into_iter().chain(&finding.hosts).cloned().collect(),
            ..finding.clone()
        };
        match &mut node.value {
            Value::Null => {}
            Value::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let name = item.get("name").parsed().filter(|_| matches!(path, Path::Key(Path::Root, "hosts")));
                    self.visit(item, Path::Index(&path, index), name.as_ref().or(host), said, findings);
                }
            }
            Value::Map(entries) => {
                for entry in entries {
                    self.visit(&mut entry.node, Path::Key(&path, &entry.key), host, said, findings);
                }
            }
            Value::Plain(text) | Value::Quoted(text) => {
                if let Some(finding) = text
                    .strip_prefix(UNRESOLVED_MARK)
                    .and_then(|number| self.unresolved.get(number.parse::<usize>().ok()?))
                {
                    findings.add(if finding.severity == Severity::Error {
                        placed(finding).invalidates(path)
                    } else {
                        placed(finding)
                    });
                    node.value = Value::Null;
                } else if let Some(guess) = self.guesses.get(&node.span).filter(|guess| said.insert(&guess.message)) {
                    findings.add(placed(guess));
                }
            }
        }
    }
}
