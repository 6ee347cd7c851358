//! The first stage: the request's files, inline fields and `set`, merged into one tree in the document's shape.

mod doubts;
mod formats;
mod inventory;
mod merge;
mod pile;
mod set;
mod slips;

use crate::findings::Findings;
use crate::limits;
use crate::request::Input;
use crate::rules::input::limit_exceeded;
use crate::syntax::{Node, Source, Sources};
pub use formats::nodes;
use pile::Pile;

/// Gives nothing if a file cannot be read at all: what the rest seems to lack may be in that file.
pub fn read<'a>(input: Input<'a>, sources: &mut Sources<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let (mut descriptions, mut templates) = (Vec::new(), Vec::new());
    for file in &input.files {
        let source = sources.add(file.name, file.text, file.from_folder);
        match file.template {
            Some(name) => templates.push(template_layer(name, source)),
            None => descriptions.push(source),
        }
    }
    let mut pile = Pile::new(descriptions.into_iter());
    let mut layers = formats::read_all(&mut pile, findings);
    pile.note_repeated_keys(&input.inline);
    let doubts = pile.finish(findings)?;
    layers.extend(templates);
    layers.push(input.inline);
    if merge::is_too_costly(&layers) {
        let message = format!("there are too many documents to merge: {}", layers.len() - 1);
        findings.add(limit_exceeded::RULE.finding("", message, "Put the hosts together in fewer documents."));
        return None;
    }

    let mut tree = Node::map([], Default::default());
    for layer in layers {
        if !has_few_enough_hosts(&layer, findings) {
            return None;
        }
        merge::layer(&mut tree, layer, findings);
    }
    if let Some(mut live) = nodes::stand_in(&tree, findings) {
        tree.take("hosts");
        merge::layer(&mut live, tree, findings);
        tree = live;
    }
    for assignment in input.set {
        set::apply(&mut tree, assignment, findings);
    }
    doubts.settle(&mut tree, findings);
    (has_few_enough_hosts(&tree, findings) && !findings.has(limit_exceeded::RULE.code)).then_some(tree)
}

fn template_layer<'a>(name: &'a str, source: Source<'a>) -> Node<'a> {
    let mut layer = Node::default();
    *layer.field_mut("templates").field_mut(name) = Node::text(source.text, source.span);
    layer
}

fn has_few_enough_hosts(tree: &Node, findings: &mut Findings) -> bool {
    let hosts = tree.get("hosts");
    let few_enough = hosts.items().len() <= limits::HOSTS;
    if !few_enough {
        let message = format!("there are {} hosts; the limit is {}", hosts.items().len(), limits::HOSTS);
        findings
            .add(limit_exceeded::RULE.finding("hosts", message, "Describe one cluster at a time.").span(hosts.span));
    }
    few_enough
}
