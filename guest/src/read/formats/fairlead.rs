//! fairlead's own document: plain, as a Kubernetes object, or just a policy.

use crate::document::{Document, Policy, expect, invalid};
use crate::findings::Findings;
use crate::findings::input::unknown_field;
use crate::read::format::ObjectKind;
use crate::read::inputs::Inputs;
use crate::read::layer::{Layer, Origin};
use crate::syntax::path::Path;
use crate::syntax::{Entry, Node};
use crate::words::quoted;

const API_VERSION: &str = "fairlead.dev/v1";
pub const KIND: ObjectKind = ObjectKind { groups: &["fairlead.dev/"], name: "ControlPlaneBalancer" };

pub fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Layer<'a>> {
    let documents =
        inputs.take_documents(|_, node| is_object(node) || is_policy(node) || is_plain(node) || is_mistyped(node));
    let unwrap = |(_, mut node): (_, Node<'a>)| {
        let span = node.span;
        Some(if is_object(&node) {
            let metadata = node.take("metadata");
            Layer { metadata, ..Layer::new(spec(node, findings)?, Origin::Document) }
        } else if is_policy(&node) {
            Layer::new(Node::map([("policy", node)], span), Origin::Document)
        } else {
            Layer::new(node, Origin::Document)
        })
    };
    documents.into_iter().filter_map(unwrap).collect()
}

fn is_object(node: &Node) -> bool {
    KIND.is_kind_of(node)
}

fn is_policy(node: &Node) -> bool {
    has_only_keys_near(node, Policy::FIELDS)
}

fn is_plain(node: &Node) -> bool {
    node.entry("kind").is_none() && Document::FIELDS.iter().any(|field| node.entry(field).is_some())
}

/// Passing over such a file could lose a host, so it is read, and its typo is reported.
fn is_mistyped(node: &Node) -> bool {
    let is_host = |item: &Node| item.entry("name").is_some() && item.entry("roles").is_some();
    let lists_hosts = |entry: &Entry| is_typo_of(&entry.key, &["hosts"]) && entry.node.items().iter().any(is_host);
    has_only_keys_near(node, Document::FIELDS) || node.entries().iter().any(lists_hosts)
}

fn has_only_keys_near(node: &Node, fields: &[&str]) -> bool {
    let mut keys = node.entries().iter().map(|entry| &*entry.key).filter(|key| !key.starts_with("x-")).peekable();
    keys.peek().is_some() && keys.all(|key| is_typo_of(key, fields))
}

/// Another tool's `cluster_name` or `hosts_file` is no typo, though it has a field's name in it.
fn is_typo_of(key: &str, fields: &[&str]) -> bool {
    let edits = |field: &str| strsim::osa_distance(&key.to_lowercase(), field);
    key.len() < 64 && fields.iter().any(|field| edits(field) <= field.len() / 3)
}

fn spec<'a>(mut object: Node<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    const FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];
    for entry in object.entries().iter().filter(|entry| !FIELDS.contains(&&*entry.key)) {
        unknown_field::report(entry, Path::Root, FIELDS, findings);
    }
    let version = object.get("apiVersion");
    if !version.is(API_VERSION) {
        let message = format!("a {} has no API version {}", KIND.name, quoted(version.str().unwrap_or_default()));
        let path = Path::Key(&Path::Root, "apiVersion");
        findings.add(invalid(version.or(&object), path, message, format!("Write `apiVersion: {API_VERSION}`.")));
    }
    let mut spec = object.take("spec");
    spec.span = spec.span.or(object.span);
    expect(spec.is_map(), "a mapping", &spec, Path::Key(&Path::Root, "spec"), findings)?;
    Some(spec)
}
