//! Faults in imported values. Each is reported only if no later file or `set` replaces the value.

use std::collections::{BTreeMap, HashSet};

use crate::findings::{Finding, Findings, Severity};
use crate::syntax::path::Path;
use crate::syntax::{Node, Span, Value};
use crate::values::HostName;

/// Starts the text of a gap; its number follows.
const GAP: char = '\0';

/// The findings' paths are filled in from where the values end up.
#[derive(Default)]
pub struct Doubts {
    gaps: Vec<Finding>,
    guesses: BTreeMap<Span, Finding>,
}

pub fn is_gap(node: &Node) -> bool {
    node.raw().is_some_and(|text| text.starts_with(GAP))
}

impl Doubts {
    /// Stands for a value that the file should have given, and did not.
    pub fn gap<'a>(&mut self, finding: Finding) -> Node<'a> {
        let gap = Node::text(format!("{GAP}{}", self.gaps.len()), finding.span);
        self.gaps.push(finding);
        gap
    }

    /// Notes a value that is used though it may be wrong. Equal messages are reported once.
    pub fn guess(&mut self, value: &Node, finding: Finding) {
        self.guesses.insert(value.span, finding.span(value.span));
    }

    pub fn settle(&self, tree: &mut Node, findings: &mut Findings) {
        if !self.gaps.is_empty() || !self.guesses.is_empty() {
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
        let placed = |finding: &Finding| Finding { path: path.to_string(), host: host.cloned(), ..finding.clone() };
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
                if let Some(gap) =
                    text.strip_prefix(GAP).and_then(|number| self.gaps.get(number.parse::<usize>().ok()?))
                {
                    findings.add(if gap.severity == Severity::Error { placed(gap).spoils(path) } else { placed(gap) });
                    node.value = Value::Null;
                } else if let Some(guess) = self.guesses.get(&node.span).filter(|guess| said.insert(&guess.message)) {
                    findings.add(placed(guess));
                }
            }
        }
    }
}
