//! From a place in a file to the field of the Kubernetes object that is written there.

use crate::read::is_own_object;
use crate::response::ObjectField;
use crate::secrets::scrub;
use crate::syntax::path::Path;
use crate::syntax::{self, Budget, Node, Sources, Span};

/// The formats have taken the trees apart, so a file that has a diagnostic is parsed again. Ask in the files' order.
pub struct Objects<'s, 'a> {
    sources: &'s Sources<'a>,
    file: Span,
    objects: Vec<Node<'a>>,
}

impl<'s, 'a> Objects<'s, 'a> {
    pub fn new(sources: &'s Sources<'a>) -> Self {
        Self { sources, file: Span::NONE, objects: Vec::new() }
    }

    /// `path` is the same field in the document's terms.
    pub fn field_at(&mut self, span: Span, path: &str) -> Option<ObjectField> {
        let (source, ..) = self.sources.find(span)?;
        if source.span != self.file {
            let parse = || syntax::parse(source.text, source.span, &mut Budget::default()).ok();
            self.objects = source.text.contains("apiVersion").then(parse).flatten().unwrap_or_default();
            self.file = source.span;
        }
        let mut object = last_before(&self.objects, span, |object| object.span)?.1;
        let item = last_before(object.get("items").items(), span, |item| item.span);
        if let Some((_, item)) = item.filter(|(_, item)| item.entry("kind").is_some()) {
            object = item;
        }
        let text = |keys| object.at(keys).str().map(|text| scrub(text).to_string());
        let found = path_in(object, span, Path::Root);
        // The document's path also leads to a field that is missing.
        let is_in_spec = is_own_object(object) && found.starts_with("spec") && !path.is_empty();
        let path = if is_in_spec { format!("spec.{}", path.trim_start_matches("old.")) } else { found };
        Some(ObjectField {
            api_version: text("apiVersion")?,
            kind: text("kind")?,
            path: if path == "spec.spec" { "spec".into() } else { path },
            namespace: text("metadata.namespace"),
            name: text("metadata.name"),
        })
    }
}

fn last_before<T>(items: &[T], span: Span, place: impl Fn(&T) -> Span) -> Option<(usize, &T)> {
    let at = items.partition_point(|item| place(item).start <= span.start).checked_sub(1)?;
    Some((at, &items[at]))
}

/// The deepest field that holds the span. A mapping in YAML starts at its first key, and such a span means all of it.
fn path_in(node: &Node, span: Span, path: Path) -> String {
    let entry = last_before(node.entries(), span, |entry| entry.key_span);
    let entry = entry.filter(|(_, entry)| span.start != node.span.start || span == entry.key_span);
    match (entry, last_before(node.items(), span, |item| item.span)) {
        (Some((_, entry)), _) => path_in(&entry.node, span, Path::Key(&path, &entry.key)),
        (_, Some((at, item))) => path_in(item, span, Path::Index(&path, at)),
        _ => path.to_string(),
    }
}
