//! Puts a rule's help in the terms of the file that the user wrote, where that is another tool's.

use super::cluster_api::ClusterApi;
use super::format::Advice;
use super::own_places::{OwnPlaces, split_at_host};
use super::running::{self, Given};
use crate::findings::Finding;
use crate::syntax::path::{Segment, segments, span_of};
use crate::syntax::{Node, Span};

/// What one format has read.
pub struct Import<'a> {
    pub format: &'static str,
    pub advice: &'static [Advice],
    /// Its files, in order.
    pub files: Vec<Span>,
    /// Its `cluster`, before anything else was merged in.
    pub cluster: Node<'a>,
}

/// The merged input, and where its parts came from.
pub struct Reading<'a> {
    pub tree: Node<'a>,
    /// Weakest first.
    pub imports: Vec<Import<'a>>,
    /// Whether the user keeps a fairlead document, in which to write fairlead's own fields.
    pub has_document: bool,
    /// If the input has a running balancer's files.
    pub given: Option<Given>,
    /// If the output is for Cluster API.
    pub cluster_api: Option<ClusterApi<'a>>,
    pub(super) places: OwnPlaces,
}

impl Reading<'_> {
    /// Whether the tree only stands for a running balancer, whose cluster nothing describes.
    pub fn is_derived(&self) -> bool {
        self.given.as_ref().is_some_and(|given| !given.is_described)
    }

    /// Whether a host or a value in the tree only stands for one that is not known yet.
    pub fn has_stand_ins(&self) -> bool {
        self.cluster_api.as_ref().is_some_and(|input| input.has_no_machines || !input.variables.is_empty())
    }

    /// Puts a finding in the user's terms: its host, its place, and help that works there.
    pub fn explain(&self, finding: &mut Finding) {
        if let Some((index, _)) = split_at_host(&finding.path).filter(|_| finding.hosts.is_empty()) {
            finding.hosts.extend(self.tree.get("hosts").items().get(index).and_then(|host| host.get("name").parsed()));
        }
        if finding.span.is_none() {
            self.place(finding);
        }
        for places in self.given.iter().map(|given| &given.places).chain([&self.places]) {
            places.rewrite(&mut finding.path);
            places.rewrite(&mut finding.message);
        }
        self.cluster_api.iter().for_each(|input| input.explain(finding));
    }

    fn place(&self, finding: &mut Finding) {
        finding.span = span_of(&self.tree, &finding.path);
        if self.is_derived() {
            let advice =
                running::ADVICE.iter().find(|(code, end, _)| *code == finding.code && finding.path.ends_with(end));
            advice.inspect(|(.., hint)| finding.hint = (*hint).into());
        }
        if self.imports.is_empty() || finding.path.is_empty() {
            return;
        }
        let import = self.owner(finding);
        let is_for = |(code, end, _): &&Advice| *code == finding.code && finding.path.ends_with(end);
        match import.and_then(|import| import.advice.iter().find(is_for)) {
            Some((.., hint)) => finding.hint = (*hint).into(),
            None if !self.has_document => add_way_to_set(finding),
            None => {}
        }
        // The installer's default is written nowhere.
        if let Some(import) = import {
            finding.span = finding.span.or(import.cluster.get("balancer").span).or(import.files[0]);
        }
    }

    /// The import in whose files the user can change what a finding is about.
    fn owner(&self, finding: &Finding) -> Option<&Import<'_>> {
        let mut imports = self.imports.iter().rev();
        let Some(keys) = finding.path.strip_prefix("cluster.") else {
            return imports.find(|import| {
                let after = import.files.partition_point(|file| file.start <= finding.span.start);
                import.files[..after].last().is_some_and(|file| finding.span.start <= file.end)
            });
        };
        let is_kept = |import: &Import, keys| value(&import.cluster, keys) == value(self.tree.get("cluster"), keys);
        imports.find(|import| {
            !import.cluster.get("balancer").is_blank() && is_kept(import, "balancer.type") && is_kept(import, keys)
        })
    }
}

fn value(cluster: &Node, path: &str) -> serde_json::Value {
    let keys = segments(path).unwrap_or_default().into_iter();
    let keys = keys.map_while(|segment| if let Segment::Key(key) = segment { Some(key) } else { None });
    keys.fold(cluster, |node, key| node.get(key)).to_json()
}

/// Help that names one of fairlead's own fields must say where that can be written.
fn add_way_to_set(finding: &mut Finding) {
    let field = finding.path.rsplit('.').next().unwrap_or_default();
    let mut named = finding.hint.split('`').skip(1).step_by(2);
    if finding.hint.contains("--set") || !finding.path.contains('.') || !named.any(|name| name.contains(field)) {
        return;
    }
    let path = match (finding.hosts.first(), finding.path.strip_prefix("hosts[")) {
        (Some(host), Some(_)) => format!("hosts[{host}].{field}"),
        _ => finding.path.clone(),
    };
    finding.hint += &format!(" Your file has no such setting, so add `--set '{path}=VALUE'`, or a fairlead document.");
}
