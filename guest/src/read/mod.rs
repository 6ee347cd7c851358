//! The first stage: the request's files, inline fields and `set`, merged into one tree in the document's shape.

mod doubts;
mod formats;
mod inventory;
mod layer;
mod merge;
mod pile;
mod policies;
mod rivals;
mod set;
mod slips;
mod upgrade;

use crate::findings::Findings;
use crate::limits;
use crate::request::Input;
use crate::rules::input::limit_exceeded;
use crate::syntax::{Node, Source, Sources};
pub use formats::nodes;
use layer::{Layer, Origin};
use pile::Pile;
use policies::Authority;

/// Gives nothing if a file cannot be read at all: what the rest seems to lack may be in that file.
pub fn read<'a>(input: Input<'a>, sources: &mut Sources<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let (mut descriptions, mut templates, mut policy_files) = (Vec::new(), Vec::new(), Vec::new());
    for file in &input.files {
        let source = sources.add(file.name, file.text, file.from_folder);
        policy_files.extend(file.is_policy.then_some(source.span));
        match file.template {
            Some(name) => templates.push(Layer::new(template_layer(name, source), Origin::Document)),
            None => descriptions.push(source),
        }
    }
    let mut pile = Pile::new(descriptions.into_iter());
    let mut layers = formats::read_all(&mut pile, findings);
    pile.note_repeated_keys(&input.inline);
    let doubts = pile.finish(findings)?;
    layers.extend(templates);
    layers.push(Layer::new(input.inline, Origin::Inline));
    if !can_be_merged(&layers, sources, findings) {
        return None;
    }
    let listing = rivals::listing(&mut layers).map_err(|finding| findings.add(*finding)).ok()?;
    let policies = policies::take(&mut layers, sources, &policy_files);
    let (own, mut others): (Vec<_>, Vec<_>) = policies.into_iter().partition(|(of, _)| *of == Authority::Document);

    let (mut tree, mut metadata) = (Node::map([], Default::default()), Node::default());
    for layer in layers {
        merge::layer(&mut tree, layer.tree, findings);
        merge::overlay(&mut metadata, layer.metadata);
    }
    tree.fill("observed.digitalocean", listing);
    tree.fill("policy", policies::join(own, findings));
    if let Some(mut live) = nodes::stand_in(&tree, findings) {
        tree.take("hosts");
        merge::layer(&mut live, tree, findings);
        tree = live;
    }
    for assignment in input.set {
        set::apply(&mut tree, assignment, findings);
    }
    others.push((Authority::Document, tree.take("policy")));
    tree.fill("policy", policies::join(others, findings));
    doubts.settle(&mut tree, findings);
    if upgrade::is_revision_1(&tree) {
        upgrade::from_revision_1(&mut tree);
    } else {
        name_after_object(&mut tree, metadata);
    }
    (has_few_enough_hosts(&tree, findings) && !findings.has(limit_exceeded::RULE.code)).then_some(tree)
}

fn can_be_merged(layers: &[Layer], sources: &Sources, findings: &mut Findings) -> bool {
    let refusal = if merge::is_too_costly(layers) {
        let message = format!("there are too many documents to merge: {}", layers.len() - 1);
        Some(limit_exceeded::RULE.finding("", message, "Put the hosts together in fewer documents."))
    } else {
        rivals::other_cluster(layers, sources)
    };
    refusal.map(|refusal| findings.add(refusal)).is_none()
        && layers.iter().all(|layer| has_few_enough_hosts(&layer.tree, findings))
}

/// Two objects must not render the same names, so their own are the defaults.
fn name_after_object<'a>(tree: &mut Node<'a>, mut metadata: Node<'a>) {
    tree.fill("cluster.name", metadata.take("name"));
    if tree.at("cluster.balancer.type").is("hosted") {
        tree.fill("cluster.balancer.namespace", metadata.take("namespace"));
    }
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
