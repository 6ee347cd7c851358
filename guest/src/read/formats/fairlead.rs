//! fairlead's own document: plain, as a Kubernetes object, or just a policy.

use crate::document::{Document, Policy, expect, invalid, report_unknown};
use crate::findings::Findings;
use crate::read::pile::Pile;
use crate::syntax::Node;
use crate::syntax::path::Path;
use crate::values::nearest;
use crate::words::quoted;

const API_VERSION: &str = "fairlead.dev/v1";
const KIND: &str = "ControlPlaneBalancer";

pub fn read<'a>(pile: &mut Pile<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let documents = pile.take_documents(|source, node| {
        is_object(node) || is_policy(node) || is_plain(node) || (!source.from_folder && is_mistyped(node))
    });
    let unwrap = |(_, node): (_, Node<'a>)| match node {
        node if is_object(&node) => spec(node, findings),
        node if is_policy(&node) => Some(Node::map([("policy", node)], Default::default())),
        node => Some(node),
    };
    documents.into_iter().filter_map(unwrap).collect()
}

fn is_object(node: &Node) -> bool {
    node.get("kind").is(KIND)
}

fn is_policy(node: &Node) -> bool {
    !node.entries().is_empty() && node.entries().iter().all(|entry| Policy::FIELDS.contains(&&*entry.key))
}

fn is_plain(node: &Node) -> bool {
    node.entry("kind").is_none() && Document::FIELDS.iter().any(|field| node.entry(field).is_some())
}

fn is_mistyped(node: &Node) -> bool {
    let is_near_a_field = |key: &str| nearest(key, Document::FIELDS.iter().copied()).is_some();
    !node.entries().is_empty() && node.entries().iter().all(|entry| is_near_a_field(&entry.key))
}

fn spec<'a>(mut object: Node<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    const FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status"];
    for entry in object.entries().iter().filter(|entry| !FIELDS.contains(&&*entry.key)) {
        report_unknown(entry, Path::Root, FIELDS, findings);
    }
    let version = object.get("apiVersion");
    if !version.is(API_VERSION) {
        let message = format!("a {KIND} has no API version {}", quoted(version.str().unwrap_or_default()));
        let path = Path::Key(&Path::Root, "apiVersion");
        findings.add(invalid(version.or(&object), path, message, format!("Write `apiVersion: {API_VERSION}`.")));
    }
    let mut spec = object.take("spec");
    spec.span = spec.span.or(object.span);
    expect(spec.is_map(), "a mapping", &spec, Path::Key(&Path::Root, "spec"), findings)?;
    Some(spec)
}
