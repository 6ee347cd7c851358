//! Reads the old and the new input of a change.

use super::cluster::{check, is_cut_short, require_renderable, with_tree};
use crate::balancers;
use crate::change::start::{self, Old};
use crate::findings::input::invalid_value;
use crate::findings::{Finding, Findings, Severity};
use crate::job::Rendering;
use crate::model::Cluster;
use crate::observe::Saved;
use crate::read::read;
use crate::rendering;
use crate::request::{Input, Options};
use crate::syntax::{self, Budget, Node, Sources, Span};

pub struct Sides<'s, 'c> {
    pub old: Option<Old>,
    /// Unless the old input is a saved response.
    pub old_cluster: Option<&'s Cluster<'c>>,
    pub cluster: &'s Cluster<'c>,
    pub wanted: Rendering,
}

enum OldSide<'o, 'c> {
    None,
    Saved(&'o Node<'o>),
    Document(&'o Cluster<'c>, Box<Rendering>),
    Faulty,
}

/// Runs `work` if both sides render.
pub fn with_sides<'a, T>(
    old: Option<Input<'a>>,
    new: Input<'a>,
    options: &Options,
    sources: &mut Sources<'a>,
    findings: &mut Findings,
    work: impl FnOnce(Sides, &mut Findings) -> Option<T>,
) -> Option<T> {
    let mut old_findings = Findings::default();
    let saved = old.as_ref().and_then(saved_response);
    let old_tree = old.filter(|_| saved.is_none()).map(|old| read(old, options, sources, &mut old_findings));
    let new_tree = read(new, options, sources, findings);

    let compare_with = |old: OldSide| {
        with_tree(new_tree.as_ref()?, options, sources, findings, |cluster, findings| {
            let wanted = render(cluster, options, findings)?;
            let (old, old_cluster) = match old {
                OldSide::Faulty => return None,
                OldSide::None => (None, None),
                OldSide::Saved(response) => {
                    let old = start::saved(response, &wanted.installed.cluster);
                    (Some(old.map_err(|lack| findings.add(partial(lack))).ok()?), None)
                }
                OldSide::Document(old, rendering) => {
                    balancers::installer(cluster).check_change(old, cluster, findings);
                    let Rendering { installed, artifacts, .. } = *rendering;
                    (Some(Old { installed, artifacts, cert_names: old.cert_names() }), Some(old))
                }
            };
            work(Sides { old, old_cluster, cluster, wanted }, findings)
        })
    };
    let result = match (saved, old_tree) {
        (Some(response), _) => compare_with(OldSide::Saved(&response)),
        (None, None) => compare_with(OldSide::None),
        (None, Some(None)) => compare_with(OldSide::Faulty),
        (None, Some(Some(tree))) => {
            with_tree(&tree, &Options::default(), sources, &mut old_findings, |cluster, findings| {
                let rendering = render(cluster, &Options::default(), findings);
                compare_with(
                    rendering.map_or(OldSide::Faulty, |rendering| OldSide::Document(cluster, Box::new(rendering))),
                )
            })
        }
    };
    // What is amiss with the old input matters only if it keeps that from rendering.
    old_findings.retain(|finding| {
        finding.message.insert_str(0, "in the old input, ");
        finding.path = format!("old.{}", finding.path.trim_start_matches("old")).trim_end_matches('.').into();
        finding.severity == Severity::Error
    });
    findings.append(old_findings);
    result
}

fn saved_response<'a>(input: &Input<'a>) -> Option<Node<'a>> {
    let [file] = &*input.files else { return None };
    let text = Some(file.text.trim_start_matches('\u{feff}')).filter(|text| text.contains("artifacts"))?;
    syntax::parse(text, Span::NONE, &mut Budget::default()).ok()?.pop().filter(Saved::is_response)
}

fn partial(lack: &str) -> Finding {
    let hint = "Give the old document, or the whole output of a `render -o json` that succeeds, with no `--host`.";
    invalid_value::RULE.finding("old", format!("the old input is a response that {lack}"), hint)
}

fn render(cluster: &Cluster, options: &Options, findings: &mut Findings) -> Option<Rendering> {
    require_renderable(cluster, findings);
    check(cluster, options, findings).then(|| rendering::render(cluster, findings)).filter(|_| !is_cut_short(findings))
}
