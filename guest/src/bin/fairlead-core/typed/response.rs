//! A response as the records of `typed`.

use fairlead::{RunKind, When};
use serde::Serialize;

use crate::bindings::exports::fairlead::plugin::typed::{
    Artifact, Diagnostic, Duty, Endpoint, HostScript, Interruption, Location, ObjectField, ProviderBalancer, Response,
    Run,
};

pub fn from(response: fairlead::Response) -> Response {
    let json = response.to_json();
    let diagnostics = response.diagnostics.into_iter().map(|diagnostic| Diagnostic {
        code: diagnostic.code,
        severity: diagnostic.severity.to_string(),
        message: diagnostic.message,
        hint: diagnostic.hint,
        path: diagnostic.path,
        host: diagnostic.host.map(|host| host.to_string()),
        hosts: texts(&diagnostic.hosts),
        object: diagnostic.object.map(|object| ObjectField {
            api_version: object.api_version,
            kind: object.kind,
            namespace: object.namespace,
            name: object.name,
            path: object.path,
        }),
        cluster: diagnostic.cluster,
        location: diagnostic.location.map(|at| Location {
            source: at.source,
            line: at.line,
            column: at.column,
            end_line: at.end_line,
            end_column: at.end_column,
        }),
    });
    let artifacts = response.artifacts.into_iter().map(|artifact| Artifact {
        id: artifact.id,
        kind: artifact.kind.to_string(),
        purpose: artifact.purpose.to_string(),
        hosts: texts(&artifact.hosts),
        when: artifact.when.to_string(),
        early_hosts: texts(&artifact.early_hosts.unwrap_or_default()),
        path: artifact.path,
        mode: artifact.mode.map(|mode| mode.to_string()),
        secret: artifact.secret,
        content: artifact.content,
        sha256: artifact.sha256,
    });
    let interruptions = response.interruptions.into_iter().flatten().map(|interruption| Interruption {
        clients: texts(&interruption.clients),
        hosts: texts(&interruption.hosts),
        step: interruption.step,
        why: interruption.why,
    });
    let scripts = response.scripts.into_iter().flatten();
    Response {
        ok: response.ok,
        revision: response.revision.0,
        diagnostics: diagnostics.collect(),
        artifacts: artifacts.collect(),
        runs: response.runs.into_iter().flatten().map(run).collect(),
        interruptions: interruptions.collect(),
        balancer: response.balancer.map(Into::into),
        endpoint: response.endpoint.map(|endpoint| Endpoint {
            url: endpoint.url,
            address: endpoint.address.map(|address| address.to_string()),
            address6: endpoint.address6.map(|address| address.to_string()),
            cert_sans: endpoint.cert_sans,
        }),
        images: response.images.into_iter().flatten().collect(),
        provider: response.provider.map(|it| ProviderBalancer {
            id: it.id,
            status: it.status,
            drift: texts(&it.drift),
        }),
        changed: response.changed,
        script: response.script,
        scripts: scripts.map(|script| HostScript { hosts: texts(&script.hosts), content: script.content }).collect(),
        json,
    }
}

fn run(run: fairlead::Run) -> Run {
    let (when, joined_file) = match run.when {
        When::Always => ("always", None),
        When::NotJoined { joined_file } => ("not-joined", Some(joined_file)),
        When::Joined { joined_file } => ("joined", Some(joined_file)),
        When::Changed { .. } => ("changed", None),
    };
    let duties = run.duties.into_iter().map(|duty| Duty {
        step: duty.step,
        task: duty.task.to_string(),
        hosts: texts(&duty.hosts),
        path: duty.path,
        name: duty.name,
        address: duty.address.map(|address| address.to_string()),
        server: duty.server,
        why: duty.why,
    });
    let common = |kind: &str| Run {
        kind: kind.into(),
        hosts: texts(&run.hosts),
        max_parallel: run.max_parallel,
        when: when.into(),
        joined_file,
        phase: None,
        arguments: Vec::new(),
        duties: duties.collect(),
        step: None,
        target: None,
        task: None,
        command: None,
        server: None,
        why: None,
        advice: false,
    };
    match run.kind {
        RunKind::Script { phase, arguments } => Run { phase: word(phase), arguments, ..common("script") },
        RunKind::Step { step, target } => Run { step: Some(step), target: word(target), ..common("step") },
        RunKind::Manual { task, command, server, why, is_advice } => {
            Run { task: word(task), command, server, why: Some(why), advice: is_advice, ..common("manual") }
        }
    }
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// What the JSON has for a variant with no fields.
fn word(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(Into::into)
}
