//! `plan`: the way from what a survey found to what the input wants, with all that a runner needs to go it.

use super::cluster::with_cluster;
use super::remove::{self, check_for_removal};
use super::render::about_cluster;
use super::sides::{Sides, with_sides};
use crate::change::rules::{lost_on_takeover, skipped_host};
use crate::change::start::{self, Old, Surveyed};
use crate::change::{self, Goal, ProvedPlan};
use crate::findings::Findings;
use crate::findings::input::invalid_template;
use crate::job::Rendering;
use crate::model::{Cluster, names_of};
use crate::report::{Outcome, Work};
use crate::request::{Input, Options};
use crate::response::Response;
use crate::rules::endpoint::proxied_endpoint;
use crate::state::installed::Client;
use crate::state::{Installed, RunKind, Task};
use crate::syntax::Sources;

pub fn run<'a>(old: Option<Input<'a>>, new: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Outcome {
    let mut findings = Findings::default();
    let result = if options.remove == Some(true) {
        with_cluster(new, options, sources, &mut findings, |_, cluster, findings| removal(cluster, options, findings))
            .flatten()
    } else {
        with_sides(old, new, options, sources, &mut findings, change)
    };
    let (response, work) = result.unzip();
    Outcome { findings, response: response.unwrap_or_default(), work }
}

fn removal(cluster: &Cluster, options: &Options, findings: &mut Findings) -> Option<(Response, Work)> {
    let is_whole = check_for_removal(cluster, options, findings);
    skipped_host::check(cluster, findings);
    let work = (!findings.has_errors()).then(|| remove::plan(cluster, None, options, is_whole, findings))??;
    let before = Old {
        installed: start::footprint(cluster, &names_of(&cluster.hosts)),
        artifacts: Vec::new(),
        cert_names: Vec::new(),
    };
    Some((describe(cluster, before, &work, Response::default()), work))
}

fn change(Sides { old, cluster, wanted, .. }: Sides, findings: &mut Findings) -> Option<(Response, Work)> {
    skipped_host::check(cluster, findings);
    if findings.has(invalid_template::RULE.code) {
        return None;
    }
    let whole = wanted.installed.clone();
    let wanted = without_skipped(cluster, wanted);
    let (to, stated) = (&wanted.installed, old.as_ref().map(|old| start::completed(old, cluster, &whole)));
    let from = if cluster.document.is_surveyed() {
        let Surveyed { files, installed } = start::surveyed(cluster, stated.as_ref(), to);
        let foreign = start::foreign(&installed, &files, stated.as_ref().unwrap_or(to), to);
        lost_on_takeover::check(cluster, &files, &foreign, &wanted, findings);
        installed
    } else {
        let mut from = stated.unwrap_or_else(|| start::unknown(cluster, &whole));
        from.leave_out(&cluster.document.skipped_hosts());
        from
    };
    lost_on_takeover::check_services(cluster, &from, to, findings);

    let mut plan = change::plan(&from, &Goal::of(cluster, &wanted).for_runner(&from), findings)?;
    proxied_endpoint::check(cluster, &plan.steps, findings);
    mark_advice(&mut plan, &from, to);
    let old_artifacts = old.map(|old| old.artifacts).unwrap_or_default();
    change::allow_own(&mut plan.steps, &old_artifacts);
    let mut work = Work::new(cluster, plan, wanted.artifacts, Some(whole));
    work.images = Some(wanted.images);
    let before = Old { installed: from, artifacts: old_artifacts, cert_names: Vec::new() };
    Some((describe(cluster, before, &work, about_cluster(cluster)), work))
}

fn without_skipped(cluster: &Cluster, mut wanted: Rendering) -> Rendering {
    let skipped = cluster.document.skipped_hosts();
    wanted.installed.leave_out(&skipped);
    wanted.steps.iter_mut().for_each(|step| step.hosts = step.hosts.without(&skipped));
    wanted.steps.retain(|step| !step.runs_on_hosts() || !step.hosts.is_empty());
    wanted
}

/// Marks the tasks that nothing later in the plan depends on, so that a runner need not stop for them.
fn mark_advice(plan: &mut ProvedPlan, from: &Installed, to: &Installed) {
    let has_scripts = plan.runs.iter().any(|run| matches!(run.kind, RunKind::Script { .. }));
    let is_all_advice = from.survey.is_none() && from.cluster.entrance.is_none() && !has_scripts;
    let (old, new) = (from.cluster.entrance.as_ref(), to.cluster.entrance.as_ref());
    let keeps_place = old.zip(new).is_some_and(|(old, new)| old.address.is_some() && old.is_same_place(new));
    let spares_outside = to.cluster.front().is_none() && (keeps_place || from.dial(Client::Outside).is_none());
    for run in &mut plan.runs {
        let RunKind::Manual { task, is_advice, .. } = &mut run.kind else { continue };
        *is_advice = is_all_advice
            || match task {
                Task::ChangeDns | Task::UpdateClients => spares_outside,
                // If a name is missing after all, no client moves: each tests the certificate first.
                Task::ReissueCertificates => from.survey.as_ref().is_some_and(|survey| !survey.has_certificates),
                _ => false,
            };
    }
}

/// Adds what the plan does to the files that the hosts have, and the scripts.
fn describe(cluster: &Cluster, mut before: Old, work: &Work, response: Response) -> Response {
    if cluster.document.is_surveyed() {
        before.artifacts = change::present_files(cluster, &work.steps, work.installed.is_none());
    }
    let changes = change::planned_changes(&before.artifacts, &work.artifacts, &work.steps);
    // The other tasks only ever go with a change, which may have been made by now.
    let changes_members = work.runs.iter().any(|run| {
        matches!(
            run.kind,
            RunKind::Manual {
                task: Task::ReissueCertificates
                    | Task::Init
                    | Task::Join
                    | Task::Reset
                    | Task::DeleteNodes
                    | Task::MoveServer,
                is_advice: false,
                ..
            }
        )
    });
    Response {
        changed: Some(changes_members || (cluster.document.is_surveyed() && !changes.is_empty())),
        restarts: Some(change::restarts(&work.steps, &before, &work.artifacts)),
        changes: Some(changes),
        scripts: Some(work.scripts()),
        ..response
    }
}
