//! `diff`: what changes between two inputs, and the plan that gets there.

use super::cluster::{check, require_renderable, with_tree};
use super::render::about_cluster;
use crate::balancers::{self, Type};
use crate::change::rules::endpoint_changed;
use crate::change::{self, Before};
use crate::findings::input::{invalid_value, missing_field};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::observe::Saved;
use crate::read::read;
use crate::rendering::{self, Rendering};
use crate::report::{Outcome, Work};
use crate::request::{Input, Options, Side};
use crate::response::Response;
use crate::rules::hosts::undefined_host;
use crate::syntax::{self, Budget, Node, Sources, Span};
use crate::values::Scalar;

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

    let mut compare_with = |before: Option<&Before>| {
        with_tree(new_tree.as_ref()?, options, sources, &mut findings, |cluster, findings| {
            let (kind, wanted) = render(cluster, options, findings)?;
            Some(compare(before?, cluster, kind, wanted, options, findings))
        })
    };
    let result = match (saved, old_tree) {
        (Some(response), _) => {
            let before = Before::saved(&response);
            if before.is_none() {
                let hint = "Save the output of a `render -o json` that succeeds.";
                old_findings.add(invalid_value::RULE.finding("old", "this response holds no rendering", hint));
            }
            compare_with(before.as_ref())
        }
        (None, Some(tree)) => with_tree(&tree, &Options::default(), sources, &mut old_findings, |cluster, findings| {
            compare_with(
                render(cluster, &Options::default(), findings)
                    .map(|(kind, rendering)| Before::of(cluster, kind, rendering))
                    .as_ref(),
            )
        }),
        (None, None) => compare_with(None),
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

fn render<'c>(cluster: &'c Cluster<'c>, options: &Options, findings: &mut Findings) -> Option<(Type, Rendering)> {
    require_renderable(cluster, findings);
    let rendering = check(cluster, options, findings).then(|| rendering::render(cluster, findings))?;
    Some((Type::parse(cluster.balancer_type?)?, rendering))
}

fn compare(
    before: &Before,
    cluster: &Cluster,
    kind: Type,
    wanted: Rendering,
    options: &Options,
    findings: &mut Findings,
) -> (Response, Work) {
    endpoint_changed::compare(before.url.as_deref(), &before.cert_names, cluster, findings);
    if let Some(old) = before.cluster() {
        balancers::installer(cluster).check_change(old, cluster, findings);
    }
    let mut changes = change::changes(&before.artifacts, &wanted.artifacts);
    let mut rendering = change::transition(before, cluster, kind, wanted, findings);
    change::allow_own(&mut rendering.steps, &before.artifacts);
    let mut restarts = change::restarts(&rendering.steps, before, &rendering.artifacts);
    let is_needed = |id: &str| {
        changes.iter().any(|change| change.artifact == id)
            || rendering.steps.iter().any(|step| step.action.artifact() == Some(id))
    };
    rendering.artifacts.retain(|artifact| is_needed(&artifact.id));

    let host = options.host.as_deref();
    if let Some(host) = host {
        let known = || cluster.hosts.iter().map(|host| &**host.name).chain(before.hosts.iter().map(|name| &**name));
        if !known().any(|name| name == host) {
            findings.add(undefined_host::finding("host", "`--host`", &[host], known()));
        }
        changes.retain_mut(|change| change.hosts.narrow_to(host));
        restarts.retain_mut(|restart| restart.hosts.narrow_to(host));
    }
    let has_steps =
        rendering.steps.iter().any(|step| host.is_none_or(|host| step.hosts.iter().any(|name| &**name == host)));
    let response = Response {
        changed: Some(has_steps || !changes.is_empty()),
        changes: Some(changes),
        restarts: Some(restarts),
        ..about_cluster(cluster)
    };
    (response, Work::new(cluster, rendering, &before.situation(cluster)))
}
