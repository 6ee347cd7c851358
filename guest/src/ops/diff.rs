//! `diff`: what changes between two inputs, and the plan that gets there.

use super::cluster::{check, require_renderable, with_tree};
use super::render::{about_cluster, plan};
use crate::balancers;
use crate::change;
use crate::change::rules::endpoint_changed;
use crate::change::start::{self, Old};
use crate::findings::input::{invalid_value, missing_field};
use crate::findings::{Finding, Findings, Severity};
use crate::model::Cluster;
use crate::observe::Saved;
use crate::read::read;
use crate::rendering::{self, Rendering};
use crate::report::{Outcome, Work};
use crate::request::{Input, Options, Side};
use crate::response::Response;
use crate::rules::hosts::undefined_host;
use crate::syntax::{self, Budget, Node, Sources, Span};

enum OldSide<'o, 'c> {
    Saved(&'o Node<'o>),
    Document(&'o Cluster<'c>, Box<Rendering>),
    Faulty,
}

pub fn run<'a, 'r>(
    shared: &'a Side<'r>,
    old: &'a mut Side<'r>,
    new: &'a mut Side<'r>,
    options: &Options,
    sources: &mut Sources<'a>,
) -> Outcome {
    let mut findings = Findings::default();
    for (key, _) in [("old", &*old), ("new", &*new)].into_iter().filter(|(_, side)| side.is_empty()) {
        findings.add(missing_field::RULE.finding(
            key,
            format!("`diff` has no `{key}`"),
            "Give it `sources`, or a document's fields.",
        ));
    }
    if findings.has_errors() {
        return Outcome::of(findings);
    }
    let (old, mut old_findings) = (old.input(Some(shared)), Findings::default());
    let saved = saved_response(&old);
    let old_tree = if saved.is_some() { None } else { read(old, sources, &mut old_findings) };
    let new_tree = read(new.input(Some(shared)), sources, &mut findings);

    let mut compare_with = |old: OldSide| {
        with_tree(new_tree.as_ref()?, options, sources, &mut findings, |cluster, findings| {
            let wanted = render(cluster, options, findings)?;
            let old = match old {
                OldSide::Faulty => return None,
                OldSide::Saved(response) => start::saved(response, &wanted.installed.cluster)
                    .map_err(|lack| findings.add(partial(lack)))
                    .ok()?,
                OldSide::Document(old, rendering) => {
                    balancers::installer(cluster).check_change(old, cluster, findings);
                    Old { installed: rendering.installed, artifacts: rendering.artifacts, cert_names: old.cert_names() }
                }
            };
            compare(old, cluster, wanted, options, findings)
        })
    };
    let result = match (saved, old_tree) {
        (Some(response), _) => compare_with(OldSide::Saved(&response)),
        (None, Some(tree)) => with_tree(&tree, &Options::default(), sources, &mut old_findings, |cluster, findings| {
            let rendering = render(cluster, &Options::default(), findings);
            compare_with(rendering.map_or(OldSide::Faulty, |rendering| OldSide::Document(cluster, Box::new(rendering))))
        }),
        (None, None) => compare_with(OldSide::Faulty),
    };
    // What is amiss with the old input matters only if it keeps that from rendering.
    for mut finding in old_findings.into_vec().into_iter().filter(|finding| finding.severity == Severity::Error) {
        finding.message.insert_str(0, "in the old input, ");
        finding.path = format!("old.{}", finding.path.trim_start_matches("old")).trim_end_matches('.').into();
        findings.add(finding);
    }
    let (response, work) = result.unzip();
    Outcome { findings, response: response.unwrap_or_default(), work }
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
    check(cluster, options, findings).then(|| rendering::render(cluster, findings))
}

fn compare(
    old: Old,
    cluster: &Cluster,
    wanted: Rendering,
    options: &Options,
    findings: &mut Findings,
) -> Option<(Response, Work)> {
    endpoint_changed::compare(old.installed.cluster.url(), &old.cert_names, cluster, findings);
    let mut plan = plan(start::completed(&old, cluster, &wanted.installed), cluster, &wanted, findings)?;
    change::allow_own(&mut plan.steps, &old.artifacts);
    let mut changes = change::changes(&old.artifacts, &wanted.artifacts);
    let mut restarts = change::restarts(&plan.steps, &old, &wanted.artifacts);
    let Rendering { mut artifacts, installed, .. } = wanted;
    artifacts.retain(|artifact| {
        changes.iter().any(|change| change.artifact == artifact.id)
            || plan.steps.iter().any(|step| step.action.artifact() == Some(&artifact.id))
    });

    let host = options.host.as_deref();
    if let Some(host) = host {
        let old_hosts = old.installed.cluster.hosts();
        let known = || cluster.hosts.iter().map(|host| &**host.name).chain(old_hosts.iter().map(|name| &**name));
        if !known().any(|name| name == host) {
            findings.add(undefined_host::finding("host", "`--host`", &[host], known()));
        }
        changes.retain_mut(|change| change.hosts.narrow_to(host));
        restarts.retain_mut(|restart| restart.hosts.narrow_to(host));
    }
    let has_steps = plan.steps.iter().any(|step| host.is_none_or(|host| step.hosts.iter().any(|name| &**name == host)));
    let response = Response {
        changed: Some(has_steps || !changes.is_empty()),
        changes: Some(changes),
        restarts: Some(restarts),
        ..about_cluster(cluster)
    };
    Some((response, Work::new(cluster, plan, artifacts, Some(installed))))
}
