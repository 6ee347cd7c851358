//! `diff`: what changes between two inputs, and the plan that gets there.

use serde_json::json;

use super::render::{about_cluster, plan};
use super::sides::{Sides, with_sides};
use crate::change::rules::endpoint_changed;
use crate::change::start::{self, Old};
use crate::change::{self, Goal};
use crate::findings::Findings;
use crate::findings::input::missing_field;
use crate::job::Rendering;
use crate::model::Cluster;
use crate::report::{Outcome, Work};
use crate::request::{Input, Options, Side};
use crate::response::{Response, Stage};
use crate::rules::hosts::undefined_host;
use crate::state::{Installed, Run};
use crate::syntax::Sources;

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
    between(old.input(Some(shared)), new.input(Some(shared)), options, sources)
}

pub fn between<'a>(old: Input<'a>, new: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result =
        with_sides(Some(old), new, options, sources, &mut findings, |Sides { old, cluster, wanted, .. }, findings| {
            compare(old?, cluster, wanted, options, findings)
        });
    let (response, work) = result.unzip();
    Outcome { findings, response: response.unwrap_or_default(), work }
}

fn compare(
    old: Old,
    cluster: &Cluster,
    wanted: Rendering,
    options: &Options,
    findings: &mut Findings,
) -> Option<(Response, Work)> {
    endpoint_changed::compare(old.installed.cluster.url(), &old.cert_names, cluster, findings);
    let from = || start::completed(&old, cluster, &wanted.installed);
    let mut plan = plan(from(), cluster, &wanted, findings)?;
    let played = (options.stages == Some(true) && options.host.is_none()).then(|| {
        let from = as_observed(from(), cluster, &wanted.installed);
        (plan.runs.clone(), change::stages(&from, &Goal::of(cluster, &wanted), &plan))
    });
    change::allow_own(&mut plan.steps, &old.artifacts);
    let mut changes = change::changes(&old.artifacts, &wanted.artifacts);
    let mut restarts = change::restarts(&plan.steps, &old, &wanted.artifacts);
    let Rendering { mut artifacts, installed, images, .. } = wanted;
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
    let mut response = Response {
        changed: Some(has_steps || !changes.is_empty()),
        changes: Some(changes),
        restarts: Some(restarts),
        ..about_cluster(cluster)
    };
    let mut work = Work::new(cluster, plan, artifacts, Some(installed));
    work.images = Some(images);
    response.stages =
        played.filter(|_| !findings.has_errors()).and_then(|(runs, stages)| after(&work.runs, &runs, stages?));
    Some((response, work))
}

fn as_observed(from: Installed, cluster: &Cluster, to: &Installed) -> Installed {
    match start::observe(cluster, &from, to, &mut Findings::default()) {
        Some(observation) => observation.over(from, to),
        None => from,
    }
}

/// The first stage, and those after the runs that the caller is given: the ones that its hosts would skip are gone.
fn after(given: &[Run], planned: &[Run], stages: Vec<Stage>) -> Option<Vec<Stage>> {
    let mut stages = stages.into_iter();
    let first = stages.next();
    let mut played = planned.iter().zip(stages);
    let stage_of = |run: &Run| {
        let is_it = |(own, _): &(&Run, _)| json!(own.kind) == json!(run.kind) && own.hosts.covers(&run.hosts);
        played.find(is_it).map(|(_, stage)| stage)
    };
    [first].into_iter().chain(given.iter().map(stage_of)).collect()
}
