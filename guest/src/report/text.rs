//! An operation's result, for people.

use super::excerpt::printable;
use crate::request::{Op, Options};
use crate::response::{Response, RulePage};
use crate::state::installed::Client;
use crate::state::{Artifact, Interruption, Step, Target};
use crate::words::{count, names, some_of};
use crate::yaml_text;

pub fn result(response: &Response, options: &Options) -> String {
    if let Some(script) = &response.script {
        return script.clone();
    }
    match (options.op, response) {
        (_, Response { document: Some(document), .. }) => yaml_text::document(document),
        (_, Response { ok: false, .. }) => String::new(),
        (_, Response { schema: Some(schema), .. }) => format!("{schema:#}\n"),
        (_, Response { version: Some(version), .. }) => {
            format!("engine {}\ncontract {}\nrevision {}\n", version.engine, version.contract, version.revision.0)
        }
        (_, Response { rules: Some(rules), .. }) => explanation(rules),
        (Some(Op::Check), _) => "No errors.\n".into(),
        (Some(Op::Render), _) => rendering(response),
        (Some(Op::Diff), _) => difference(response),
        _ => plan(response),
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

/// Nothing if nothing differs, as with `kubectl diff`.
fn difference(response: &Response) -> String {
    if response.changed != Some(true) {
        return String::new();
    }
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
    text + "\n" + &plan(response)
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
