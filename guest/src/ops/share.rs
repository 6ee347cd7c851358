//! `share`: the input as a document to show to somebody else. Unlike `import`, it keeps the mistyped fields, so that the
//! reader gets the same faults, and it says what it leaves out.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::cluster::with_cluster;
use super::import::as_document;
use crate::document::{RawTree, without_secrets};
use crate::findings::Findings;
use crate::findings::input::unknown_field;
use crate::order::Order;
use crate::report::Outcome;
use crate::request::{Input, Options};
use crate::response::{Response, Withheld, Withholding};
use crate::secrets::{MASK, is_secret_key, passwords, scrub};
use crate::syntax::path::Path;
use crate::syntax::{self, Budget, Entry, Node, Sources, Span, secret_spans};
use crate::values::Secret;

pub fn run<'a>(input: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let response = with_cluster(input, options, sources, &mut findings, |reading, cluster, findings| {
        let mut document = as_document(&reading.tree);
        let mut comparison = Comparison { unknown: unknown_fields(findings), ..Comparison::default() };
        comparison.compare(&reading.tree, &mut document, Path::Root);
        Response { document: Some(document), withheld: Some(comparison.finish(cluster.sources)), ..Response::default() }
    });
    // With a document, the input's faults are a part of what is shared, and no obstacle.
    let findings = if response.is_some() { Findings::default() } else { findings };
    Outcome { findings, response: response.unwrap_or_default(), work: None }
}

/// The path of each, with that of the field which was likely meant.
fn unknown_fields(findings: &mut Findings) -> HashMap<String, Option<String>> {
    let mut unknown = HashMap::new();
    findings.change(|finding| {
        if finding.code == unknown_field::RULE.code {
            unknown.insert(finding.path.clone(), finding.invalidates.clone().filter(|meant| *meant != finding.path));
        }
    });
    unknown
}

/// Goes through the input beside the document that was made of it.
#[derive(Default)]
struct Comparison {
    unknown: HashMap<String, Option<String>>,
    withheld: Vec<(Span, Withholding, Option<String>)>,
    /// The places of the values that are accounted for, as kept or as withheld.
    seen: Vec<Span>,
}

impl Comparison {
    fn compare(&mut self, node: &Node, shared: &mut Json, path: Path) {
        match shared {
            // A field that should be a mapping, and is none, stays as wrong as it was.
            Json::Object(fields) if fields.is_empty() && !node.is_map() && !node.is_blank() => {
                *shared = MASK.into();
                self.withhold(node.span, Withholding::Unknown, path);
            }
            Json::Object(_) if node.raw().is_some() => self.compare_text(node, shared, path),
            Json::Object(fields) => {
                let has_secret = node.entries().iter().any(|entry| is_secret_key(&entry.key));
                for entry in node.entries() {
                    let path = Path::Key(&path, &entry.key);
                    match fields.get_mut(entry.key.trim()) {
                        Some(value) => self.compare(&entry.node, value, path),
                        None => fields.extend(self.missing(entry, has_secret, path)),
                    }
                }
            }
            Json::Array(items) => {
                let stated = node.one_or_more().iter().filter(|item| !item.is_blank());
                for (at, (item, value)) in stated.zip(items.iter_mut().filter(|value| !value.is_null())).enumerate() {
                    self.compare(item, value, Path::Index(&path, at));
                }
            }
            Json::String(text)
                if (text.contains(MASK) || Secret::has_placeholder(text)) && node.raw() != Some(text) =>
            {
                self.withhold(node.span, Withholding::Secret, path);
            }
            _ => self.seen.push(node.span),
        }
    }

    /// Network data may be given as text, and is shared as the tree in it.
    fn compare_text(&mut self, node: &Node, shared: &Json, path: Path) {
        let text = RawTree::text(node.raw().unwrap_or_default());
        let trees = syntax::parse(&text, Span::NONE, &mut Budget::default()).unwrap_or_default();
        if trees.iter().any(|tree| tree.to_json() != *shared) {
            self.withhold(node.span, Withholding::Secret, path);
        }
    }

    /// What to put back for a field that the document lacks.
    fn missing(&mut self, entry: &Entry, is_beside_secret: bool, path: Path) -> Option<(String, Json)> {
        let Entry { key, key_span, node } = entry;
        let Some(meant) = self.unknown.get(&path.to_string()) else {
            if !node.is_blank() {
                let why = if is_secret_key(key) { Withholding::Secret } else { Withholding::Unneeded };
                self.withhold(node.span.or(*key_span), why, path);
            }
            return None;
        };
        let meant = meant.as_deref().and_then(|meant| meant.rsplit('.').next());
        if meant.is_none() && node.is_blank() && is_beside_secret {
            // A comma or a line break in a password makes a key of its second half.
            self.withheld.push((*key_span, Withholding::Unknown, None));
            return Some((MASK.into(), MASK.into()));
        }
        let is_secret = is_secret_key(key) || meant.is_some_and(is_secret_key);
        let mut value = MASK.into();
        if is_secret || meant.is_none_or(|meant| meant == "observed") {
            self.withhold(
                node.span.or(*key_span),
                if is_secret { Withholding::Secret } else { Withholding::Unknown },
                path,
            );
        } else {
            value = without_secrets(node);
            self.compare(node, &mut value, path);
        }
        Some((scrub(key).into_owned(), value))
    }

    fn withhold(&mut self, span: Span, why: Withholding, path: Path) {
        self.withheld.push((span, why, Some(path.to_string())));
        self.seen.push(span);
    }

    /// Adds the secrets that reading had left behind already, and puts all in the order of the files.
    fn finish(mut self, sources: &Sources) -> Vec<Withheld> {
        self.seen.order();
        let mut reached = 0;
        let mut seen = self.seen.into_iter().peekable();
        for secret in secrets_in(sources) {
            while let Some(span) = seen.next_if(|span| span.start < secret.end) {
                reached = reached.max(span.end);
            }
            if reached <= secret.start {
                self.withheld.push((secret, Withholding::Secret, None));
                reached = secret.end;
            }
        }
        self.withheld.order_by_key(|(span, ..)| span.start);
        let locations = sources.locate_each(self.withheld.iter().map(|(span, ..)| *span));
        self.withheld
            .into_iter()
            .zip(locations)
            .map(|((_, why, path), location)| Withheld { why, path, location })
            .collect()
    }
}

/// In order. One that is known in two ways is there twice.
fn secrets_in(sources: &Sources) -> Vec<Span> {
    let (mut found, mut budget) = (Vec::new(), Budget::default());
    for source in sources.iter() {
        let trees = syntax::parse(source.text, source.span, &mut budget).unwrap_or_default();
        trees.iter().for_each(|tree| secret_spans(tree, &mut found));
        found.extend(passwords::find(source.text).into_iter().map(|range| source.span.slice(range.start, range.end)));
    }
    found.retain(|span| {
        !sources.find(*span).is_some_and(|(source, start, end)| Secret::has_placeholder(&source.text[start..end]))
    });
    found.order();
    found
}
