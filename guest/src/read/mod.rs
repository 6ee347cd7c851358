//! Merges the request's files, inline fields and `set` into one tree in the document's shape.

mod advice;
pub mod cluster_api;
mod deferred;
mod fields;
mod files;
mod fleet;
mod format;
mod formats;
mod inputs;
mod inventory;
mod layer;
mod listing;
mod merge;
mod mistyped;
mod own_places;
pub mod paste_marks;
mod policies;
mod repeats;
pub mod rules;
mod running;
mod set;
mod stand_ins;
mod upgrade;

pub use advice::Reading;
pub use files::Files;
pub use fleet::{Member, split as split_fleet, stray_part};
pub use formats::nodes::registered_servers;
pub use running::is_of_cluster_api;

use crate::findings::Findings;
use crate::findings::input::limit_exceeded;
use crate::limits;
use crate::request::{Format, Input, Op, Options};
use crate::rules::RuleSet;
use crate::syntax::{Node, Source, Sources};
use formats::nodes;
use inputs::Inputs;
use layer::{Layer, Origin};
use own_places::OwnPlaces;
use policies::Authority;
use rules::several_clusters;
use running::describes_cluster;

/// Gives nothing if a file cannot be read at all: what the rest seems to lack may be in that file.
pub fn read<'a>(
    mut input: Input<'a>,
    options: &Options,
    sources: &mut Sources<'a>,
    findings: &mut Findings,
) -> Option<Reading<'a>> {
    let files = Files::add(std::mem::take(&mut input.files), sources);
    read_files(files, input, options, sources, findings)
}

/// As [`read`], with `files` in place of the input's own.
pub fn read_files<'a>(
    files: Files<'a>,
    input: Input<'a>,
    options: &Options,
    sources: &Sources<'a>,
    findings: &mut Findings,
) -> Option<Reading<'a>> {
    findings.ignore(options.overruled_logins());
    let mut inputs = Inputs::new(files.descriptions.into_iter(), input.with_logins);
    let is_for_machines = options.format == Some(Format::Capi) && options.op.is_none_or(|op| op == Op::Render);
    let objects = is_for_machines.then(|| cluster_api::take(&mut inputs));
    let (mut layers, imports) = formats::read_all(&mut inputs, findings);
    let is_described = layers.iter().any(|layer| describes_cluster(&layer.tree)) || describes_cluster(&input.inline);
    let known: Vec<_> = inputs.taken().collect();
    let running = running::take(&mut inputs, is_described);
    let is_named = inputs.sources().any(|source| !source.from_folder && known.binary_search(&source.span).is_err());
    let has_document =
        layers.iter().any(|layer| layer.origin == Origin::Document && layer.tree.entry("cluster").is_some());
    inputs.note_repeated_keys(&input.inline);
    let deferred = inputs.finish(&formats::names(), findings)?;
    let template = |(name, source)| Layer::new(template_layer(name, source), Origin::Document);
    layers.extend(files.templates.into_iter().map(template));
    layers.push(Layer::new(input.inline, Origin::Inline));
    if !can_be_merged(&layers, sources, findings) {
        return None;
    }
    let listing = listing::take(&mut layers).map_err(|finding| findings.add(*finding)).ok()?;
    let policies = policies::take(&mut layers, sources, &files.policies);
    let (own, mut others): (Vec<_>, Vec<_>) = policies.into_iter().partition(|(of, _)| *of == Authority::Document);

    let (mut tree, mut metadata) = (Node::map([], Default::default()), Node::default());
    let mut places = OwnPlaces::default();
    for layer in layers {
        merge::layer(&mut tree, layer.tree, &mut places, findings);
        merge::overlay(&mut metadata, layer.metadata);
    }
    tree.fill("observed.digitalocean", listing);
    tree.fill("policy", policies::join(own, findings));
    if let Some(mut live) = nodes::stand_in(&tree, findings) {
        tree.take("hosts");
        merge::layer(&mut live, tree, &mut places, findings);
        tree = live;
    }
    let given = running::adopt(running, is_named, &mut tree, &input.set, options, findings);
    for assignment in input.set {
        set::apply(&mut tree, assignment, findings);
    }
    others.push((Authority::Document, tree.take("policy")));
    tree.fill("policy", policies::join(others, findings));
    deferred.report(&mut tree, findings);
    if options.stand_ins == Some(true) {
        stand_ins::fill(&mut tree, findings);
    }
    if upgrade::is_revision_1(&tree) {
        upgrade::from_revision_1(&mut tree);
    } else {
        name_after_object(&mut tree, metadata);
    }
    let cluster_api = match objects {
        Some(objects) => Some(cluster_api::complete(objects, &mut tree, findings)?),
        None => None,
    };
    let is_within_limits = has_few_enough_hosts(&tree, findings) && !findings.has(limit_exceeded::RULE.code);
    is_within_limits.then_some(Reading { tree, imports, has_document, given, cluster_api, places })
}

/// Whether an object in a kustomization may tell of the cluster's hosts.
pub fn describes_hosts(object: &Node) -> bool {
    let formats = formats::IMPORTED.iter().filter(|format| format.lists_hosts);
    formats.flat_map(|format| format.kinds).any(|kind| kind.is_kind_of(object))
}

/// Whether it is a `ControlPlaneBalancer`, whose `spec` is the document.
pub fn is_own_object(object: &Node) -> bool {
    formats::fairlead::KIND.is_kind_of(object)
}

pub fn rule_sets() -> impl Iterator<Item = &'static RuleSet> + Clone {
    [&rules::RULES].into_iter().chain(formats::IMPORTED.iter().filter_map(|format| format.rules))
}

fn can_be_merged(layers: &[Layer], sources: &Sources, findings: &mut Findings) -> bool {
    let refusal = if merge::is_too_costly(layers) {
        let message = format!("there are too many documents to merge: {}", layers.len() - 1);
        Some(limit_exceeded::RULE.finding("", message, "Put the hosts together in fewer documents."))
    } else {
        several_clusters::among_layers(layers, sources)
    };
    refusal.map(|refusal| findings.add(refusal)).is_none()
        && layers.iter().all(|layer| has_few_enough_hosts(&layer.tree, findings))
}

/// Uses the object's name and namespace as defaults, so that two objects do not render things of the same name.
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
