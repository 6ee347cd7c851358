//! An operation's result, for people.

use super::checked::{audit, fleet};
use super::excerpt::printable;
use crate::findings::Severity;
use crate::request::{Op, Options};
use crate::response::{Response, RulePage};
use crate::state::installed::Client;
use crate::state::{Artifact, Interruption, Run, RunKind, Step, Target};
use crate::words::{count, names, some_of};
use crate::yaml_text;

pub fn result(response: &Response, options: &Options) -> String {
    if let Some(script) = &response.script {
        return script.clone();
    }
    match (options.op, response) {
        (_, Response { document: Some(document), .. }) => yaml_text::document(document),
        (_, Response { fleet: Some(clusters), .. }) => fleet(clusters),
        (Some(Op::Check), Response { ok: false, .. }) => audit(response),
        (_, Response { ok: false, .. }) => String::new(),
        (_, Response { schema: Some(schema), .. }) => format!("{schema:#}\n"),
        (_, Response { version: Some(version), .. }) => {
            format!("engine {}\ncontract {}\nrevision {}\n", version.engine, version.contract, version.revision.0)
        }
        (_, Response { rules: Some(rules), .. }) => explanation(rules),
        (Some(Op::Check), _) => audit(response) + &verdict(response),
        (Some(Op::Render), _) => rendering(response),
        // As with `kubectl diff`, there is nothing to print if nothing differs.
        (Some(Op::Survey), _) | (Some(Op::Diff), Response { changed: Some(false), .. }) => String::new(),
        (Some(Op::Diff), _) => difference(response) + &plan(response),
        (Some(Op::Plan), _) => difference(response) + &runs(response),
        _ => plan(response),
    }
}

/// Of a check that has no errors. Some warnings are of a balancer that will fail, so they are not passed over.
fn verdict(response: &Response) -> String {
    match response.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning).count() {
        0 => "No errors.\n".into(),
        warnings => format!("No errors, but {}.\n", count(warnings, "warning")),
    }
}

fn explanation(rules: &[RulePage]) -> String {
    if let [rule] = rules {
        return rule.page.clone();
    }
    let width = rules.iter().map(|rule| rule.code.len()).max().unwrap_or_default();
    rules.iter().map(|rule| format!("{:width$}  {:7}  {}\n", rule.code, rule.severity.word(), rule.summary)).collect()
}

fn rendering(response: &Response) -> String {
    let mut text: String = response.artifacts.iter().map(artifact).collect();
    text += &plan(response);
    if let Some(endpoint) = &response.endpoint {
        text += &format!("\nEndpoint: {}\n", endpoint.url.as_deref().unwrap_or("no address yet"));
        if !endpoint.cert_sans.is_empty() {
            text += &format!("The API servers' certificates must name: {}\n", endpoint.cert_sans.join(", "));
        }
    }
    text
}

fn difference(response: &Response) -> String {
    let mut text = String::new();
    for group in response.changes.as_deref().unwrap_or_default().chunk_by(|left, right| left.hosts == right.hosts) {
        let place = if group[0].hosts.is_empty() {
            "off the hosts".into()
        } else {
            format!("on {}", names(group[0].hosts.iter()))
        };
        text += &format!("==> {place}\n");
        text.extend(group.iter().map(|change| printable(&change.diff) + "\n"));
    }
    let restarts = response.restarts.as_deref().unwrap_or_default();
    text += if restarts.is_empty() { "Restarts: nothing.\n" } else { "Restarts:\n" };
    for restart in restarts {
        let place =
            if restart.hosts.is_empty() { String::new() } else { format!(" on {}", names(restart.hosts.iter())) };
        text += &format!("  {}{place}\n", restart.what);
    }
    text + "\n"
}

/// The job as a runner does it.
fn runs(response: &Response) -> String {
    let line = |(number, run): (u32, &Run)| {
        let hosts = if run.hosts.is_empty() { String::new() } else { format!(" on {}", names(run.hosts.iter())) };
        let what = match &run.kind {
            RunKind::Script { phase, .. } => {
                let pace = match (run.hosts.len(), run.max_parallel) {
                    (1, _) => "",
                    _ if run.passes_over_holder() => ", one at a time, leaving the VIP's holder for the next line",
                    (_, Some(_)) => ", one at a time",
                    (_, None) => ", in batches",
                };
                format!("phase {}{hosts}{pace}", phase.name())
            }
            RunKind::Step { step: id, .. } => {
                let step = response.plan.iter().find(|step| step.id == *id);
                step.map_or_else(|| id.clone(), |step| format!("{id}, at {}. {}", place(step), printable(&step.why)))
            }
            RunKind::Manual { task, is_advice: true, .. } => format!("yours, when it suits you: {task}{hosts}"),
            RunKind::Manual { task, .. } => format!("yours: {task}{hosts}"),
        };
        format!("{number:4}. {what}\n")
    };
    let lines: String = (1..).zip(response.runs.iter().flatten()).map(line).collect();
    interruptions(response.interruptions.as_deref().unwrap_or_default()) + "Plan:\n" + &lines
}

fn artifact(artifact: &Artifact) -> String {
    let place = match (&artifact.path, artifact.mode) {
        (Some(path), Some(mode)) => format!("{path} ({mode})"),
        _ => format!("{} ({})", artifact.id, artifact.kind),
    };
    let hosts = if artifact.hosts.is_empty() { String::new() } else { format!(" on {}", names(artifact.hosts.iter())) };
    let content = if artifact.secret { Artifact::MASKED } else { artifact.content.trim_end() };
    format!("==> {place}{hosts}\n{}\n\n", printable(content))
}

/// Nothing if there are none.
pub fn interruptions(gaps: &[Interruption]) -> String {
    let entry = |gap: &Interruption| {
        let (outside, inside): (Vec<&Client>, Vec<_>) =
            gap.clients.iter().partition(|&&client| client == Client::Outside);
        let place = if gap.hosts.is_empty() { String::new() } else { format!(" on {}", names(gap.hosts.iter())) };
        let inside = (!inside.is_empty()).then(|| some_of(inside, usize::MAX) + &place);
        let who: Vec<_> =
            inside.into_iter().chain(outside.first().map(|_| "clients outside the cluster".into())).collect();
        format!("  at {}: {}\n    {}\n", gap.step, who.join(", and "), gap.why)
    };
    if gaps.is_empty() {
        String::new()
    } else {
        format!("Interruptions:\n{}\n", gaps.iter().map(entry).collect::<String>())
    }
}

fn plan(response: &Response) -> String {
    let steps = &response.plan;
    if steps.is_empty() {
        return "Plan: nothing to do.\n".into();
    }
    let width = steps.iter().map(|step| step.id.len()).max().unwrap_or_default();
    let mut text = interruptions(response.interruptions.as_deref().unwrap_or_default());
    text += &format!("Plan: {}\n", count(steps.len(), "step"));
    for phase in steps.chunk_by(|left, right| left.phase == right.phase) {
        text += &format!("  {}\n", phase[0].phase.name());
        text.extend(phase.iter().map(|step| format!("    {:width$}  {}\n", step.id, place(step))));
    }
    text
}

fn place(step: &Step) -> String {
    match step.target {
        Target::Host => names(step.hosts.iter()),
        Target::Cluster => format!("the cluster, from {}", names(step.hosts.iter())),
        Target::ManagementCluster => "the management cluster".into(),
        Target::Provider => "the provider".into(),
    }
}
