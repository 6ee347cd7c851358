//! The `ResourceList` that a KRM function answers with.

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use crate::findings::Severity;
use crate::response::{Diagnostic, Response};
use crate::state::{Artifact, MANAGED_BY};
use crate::syntax::{self, Budget, Node, Source, Span};
use crate::yaml_text;

/// The list's own items, except those that are generated anew, and then the generated ones.
pub fn resource_list(source: &Source, list: &Node, response: &Response) -> String {
    let config = list.get("functionConfig");
    let generated: Vec<_> = response.artifacts.iter().map(|artifact| objects(artifact, config)).collect();
    let mut generated: Vec<_> = generated.iter().flat_map(|text| text.split("\n---\n")).map(Generated::new).collect();

    let mut listed = String::new();
    for (item, text) in list.get("items").items().iter().zip(items_as_written(source, list)) {
        match generated.iter_mut().find(|new| new.replaces(item)) {
            Some(new) => new.keep_metadata_of(item),
            None => listed += &text,
        }
    }
    listed.extend(generated.iter().map(|new| as_item(&new.text)));
    with_results(&listed, config, response)
}

/// The list's items, once the file that was `given` some of them has become what is `printed`.
pub fn with_control_plane(source: &Source, list: &Node, given: &str, printed: &str, response: &Response) -> String {
    fn documents(text: &str) -> Vec<&str> {
        let starts: Vec<_> = text
            .match_indices("---\n")
            .map(|(at, _)| at)
            .filter(|at| *at == 0 || text[..*at].ends_with('\n'))
            .collect();
        let ends = starts.iter().skip(1).copied().chain([text.len()]);
        starts.iter().zip(ends).map(|(start, end)| &text[start + 4..end]).collect()
    }
    let (given, printed): (HashSet<_>, _) = (documents(given).into_iter().collect(), documents(printed));
    let unchanged: HashSet<_> = printed.iter().copied().filter(|text| given.contains(text)).collect();
    let mut changed: Vec<_> = printed.into_iter().filter(|text| !given.contains(text)).map(Generated::new).collect();
    let mut listed = String::new();
    for (item, text) in list.get("items").items().iter().zip(items_as_written(source, list)) {
        let document = as_document(&text);
        if !given.contains(&*document) || unchanged.contains(&*document) {
            listed += &text;
        } else if let Some(at) = changed.iter().position(|new| new.replaces(item)) {
            listed += &as_item(&changed.remove(at).text);
        }
    }
    listed.extend(changed.iter().map(|new| as_item(&new.text)));
    with_results(&listed, list.get("functionConfig"), response)
}

/// Each with its dash.
pub fn items_as_written<'l>(source: &'l Source, list: &'l Node) -> impl Iterator<Item = String> + 'l {
    let items = list.get("items").items();
    // In flow style an item has no dash, and each would be searched for as far back as the list's start.
    let is_block = !items.is_empty() && as_written(source, list, 0).is_some();
    items.iter().enumerate().map(move |(at, item)| {
        let written = is_block.then(|| as_written(source, list, at)).flatten();
        written.unwrap_or_else(|| as_item(&yaml_text::document(&item.to_json())))
    })
}

/// The reverse of [`as_item`].
pub fn as_document(item: &str) -> String {
    let unindented = |line: &'_ str| line.strip_prefix("  ").unwrap_or(line).to_owned() + "\n";
    item.replacen('-', " ", 1).lines().map(unindented).collect()
}

fn with_results(listed: &str, config: &Node, response: &Response) -> String {
    let mut text = format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:{}{listed}",
        if listed.is_empty() { " []\n" } else { "\n" }
    );
    if !response.diagnostics.is_empty() {
        text += &yaml_text::document(
            &json!({"results": response.diagnostics.iter().map(|diagnostic| result(diagnostic, config)).collect::<Json>()}),
        );
    }
    text
}

struct Generated {
    text: String,
    object: Json,
}

impl Generated {
    fn new(text: &str) -> Self {
        let documents = syntax::parse(text, Span::NONE, &mut Budget::default()).unwrap_or_default();
        Self { text: text.into(), object: documents.first().map(Node::to_json).unwrap_or_default() }
    }

    fn replaces(&self, item: &Node) -> bool {
        let own = |pointer| self.object.pointer(pointer).and_then(Json::as_str);
        let group = |version: Option<&str>| version?.rsplit_once('/').map(|(group, _)| group.to_owned());
        // fairlead's ConfigMap becomes a Secret when its file gains a password, and the old one must not stay.
        let is_own = item.at("metadata.labels").get(MANAGED_BY).is("fairlead");
        let holds_files = |kind| matches!(kind, Some("ConfigMap" | "Secret"));
        let kind = item.get("kind").str();
        own("/metadata/name") == item.at("metadata.name").str()
            && own("/metadata/namespace") == item.at("metadata.namespace").str()
            && group(own("/apiVersion")) == group(item.get("apiVersion").str())
            && (own("/kind") == kind || (is_own && holds_files(kind) && holds_files(own("/kind"))))
    }

    /// Annotations tell kustomize and kpt which file an item is from, and both kinds may be the user's own.
    fn keep_metadata_of(&mut self, item: &Node) {
        let rendered = self.object.clone();
        for part in ["labels", "annotations"] {
            for entry in item.get("metadata").get(part).entries() {
                let Some(metadata) = self.object.get_mut("metadata").and_then(Json::as_object_mut) else { return };
                if let Some(kept) = metadata.entry(part).or_insert(json!({})).as_object_mut() {
                    kept.entry(&*entry.key).or_insert(entry.node.raw().unwrap_or_default().into());
                }
            }
        }
        // Writing it anew would lose its comments.
        if self.object != rendered {
            self.text = yaml_text::document(&self.object);
        }
    }
}

fn as_item(object: &str) -> String {
    object
        .lines()
        .enumerate()
        .map(|(at, line)| {
            format!(
                "{}{line}\n",
                if at == 0 {
                    "- "
                } else if line.is_empty() {
                    ""
                } else {
                    "  "
                }
            )
        })
        .collect()
}

/// An item's own text, comments included, if the list is in block style.
fn as_written(source: &Source, list: &Node, at: usize) -> Option<String> {
    let offset = |span: Span| (span.start - source.span.start) as usize;
    let line_start = |offset: usize| source.text[..offset].rfind('\n').map_or(0, |end| end + 1);
    // The item's first key may be below its dash, after comments.
    let dash_line = |item: &Node| {
        let mut start = line_start(offset(item.span));
        while !source.text[start..].trim_start_matches(' ').starts_with('-') {
            start = line_start(start.checked_sub(1)?);
        }
        Some(start).filter(|start| *start > offset(list.entry("items").map_or(list.span, |items| items.key_span)))
    };
    let items = list.get("items").items();
    let start = dash_line(&items[at])?;
    let next_key = list.entries().iter().map(|entry| offset(entry.key_span)).filter(|key| *key > start).min();
    let end = match items.get(at + 1) {
        Some(next) => dash_line(next)?,
        None => next_key.map_or(source.text.len(), line_start),
    };
    let text = source.text.get(start..end).filter(|text| !text.is_empty())?;
    let indent = &text[..text.len() - text.trim_start_matches(' ').len()];
    let lines = text.lines().take_while(|line| !matches!(line.trim_end(), "---" | "..."));
    Some(lines.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line.trim_start()))).collect())
}

/// Objects as they are; anything else inside a ConfigMap, or a Secret if it holds a password.
fn objects(artifact: &Artifact, config: &Node) -> String {
    if artifact.purpose.holds_objects() {
        return artifact.content.clone();
    }
    let name = format!("{}-{}", config.at("metadata.name").str().unwrap_or("fairlead"), artifact.id.to_lowercase());
    let mut metadata = json!({"name": name, "labels": {MANAGED_BY: "fairlead"}});
    if let Some(namespace) = config.at("metadata.namespace").str() {
        metadata["namespace"] = namespace.into();
    }
    metadata["annotations"] =
        json!({"fairlead.dev/hosts": artifact.hosts.iter().map(|host| &**host).collect::<Vec<_>>().join(",")});
    if let Some((path, mode)) = artifact.path.as_ref().zip(artifact.mode) {
        metadata["annotations"]["fairlead.dev/path"] = json!(path);
        metadata["annotations"]["fairlead.dev/mode"] = json!(mode);
    }
    let key = artifact.path.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or(artifact.kind.word());
    let (kind, field) = if artifact.secret { ("Secret", "stringData") } else { ("ConfigMap", "data") };
    yaml_text::document(
        &json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, field: {key: artifact.content}}),
    )
}

fn result(diagnostic: &Diagnostic, config: &Node) -> Json {
    let severity = if diagnostic.severity == Severity::Note { "info" } else { diagnostic.severity.word() };
    let mut result = json!({"message": format!("{}. {}", diagnostic.message, diagnostic.hint), "severity": severity, "tags": {"code": diagnostic.code}});
    if let [Some(version), Some(kind), Some(name)] =
        ["apiVersion", "kind", "metadata.name"].map(|keys| config.at(keys).str())
    {
        result["resourceRef"] = json!({"apiVersion": version, "kind": kind, "name": name});
        if !diagnostic.path.is_empty() {
            result["field"] = json!({"path": format!("spec.{}", diagnostic.path)});
        }
    }
    result
}
