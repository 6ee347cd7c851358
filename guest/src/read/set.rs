//! `set`: single values given beside the files.

use super::merge::forget_other_balancer;
use crate::findings::input::{invalid_syntax, invalid_value};
use crate::findings::{Finding, Findings};
use crate::syntax::path::{Segment, segments};
use crate::syntax::{self, Budget, Entry, Node, Span, SyntaxError, Value};
use crate::words::quoted;
use crate::{limits, secrets};

pub fn apply<'a>(tree: &mut Node<'a>, assignment: &'a Entry<'a>, findings: &mut Findings) {
    if assignment.key == "cluster.balancer.type" {
        forget_other_balancer(tree, &assignment.node, findings);
    }
    let refusal = |cause: &str| format!("cannot set {}: {cause}", quoted(&assignment.key));
    match assign(tree, &assignment.key, &assignment.node) {
        Ok(()) => {}
        Err(Fault::Value(error)) => {
            let finding = invalid_syntax::from_parser(&error, "set", Span::NONE);
            findings.add(Finding { message: refusal(&error.message), ..finding });
        }
        Err(Fault::Path(cause)) => {
            let hint = "Write a path such as `cluster.endpoint.port`, `hosts[0].state` or `hosts[cp-1].state`.";
            findings.add(invalid_value::RULE.finding("set", refusal(&cause), hint));
        }
    }
}

enum Fault {
    Path(String),
    Value(SyntaxError),
}

fn assign<'a>(tree: &mut Node<'a>, path: &'a str, value: &'a Node<'a>) -> Result<(), Fault> {
    let segments = segments(path).filter(|segments| (1..limits::DEPTH / 2).contains(&segments.len()));
    let segments = segments.ok_or_else(|| Fault::Path("it is not a path".into()))?;
    let is_text = matches!(segments[..], [Segment::Key("templates"), _])
        || matches!(segments[..], [.., Segment::Key(key)] if secrets::is_secret_key(key));
    let value = match value.str() {
        Some(text) if text.starts_with(['[', '{']) && !is_text => {
            syntax::parse(text, Span::NONE, &mut Budget::default()).map_err(Fault::Value)?.pop()
        }
        _ => (!value.is_blank()).then(|| value.clone()),
    };
    match (value, &segments[..]) {
        (None, [parents @ .., Segment::Key(key)]) => drop(descend(tree, parents).map_err(Fault::Path)?.take(key)),
        (value, _) => {
            *descend(tree, &segments).map_err(Fault::Path)? = Node { span: Span::SET, ..value.unwrap_or_default() }
        }
    }
    Ok(())
}

fn descend<'n, 'a>(mut node: &'n mut Node<'a>, segments: &[Segment<'a>]) -> Result<&'n mut Node<'a>, String> {
    for segment in segments {
        node = match *segment {
            Segment::Key(_) if node.is_list() => return Err("a list's items are chosen with brackets".into()),
            Segment::Key(key) => node.field_mut(key),
            Segment::Index(index) => item(node, index)?,
            Segment::Name(name) => {
                let index = node.items().iter().position(|item| item.get("name").str() == Some(name));
                item(node, index.ok_or_else(|| format!("nothing there is named {}", quoted(name)))?)?
            }
        };
    }
    Ok(node)
}

/// The index after the last adds an item.
fn item<'n, 'a>(node: &'n mut Node<'a>, index: usize) -> Result<&'n mut Node<'a>, String> {
    if node.is_blank() {
        node.value = Value::List(Vec::new());
    }
    let Value::List(items) = &mut node.value else { return Err("it is not a list".into()) };
    let length = items.len();
    if index == length {
        items.push(Node::default());
    }
    items.get_mut(index).ok_or_else(|| format!("the list has only {}", crate::words::count(length, "item")))
}
