//! The interface `engine`.

use crate::Plugin;
use crate::bindings::exports::fairlead::plugin::engine::{Artifact, Diagnostic, Endpoint, Guest, Location, Rendering};

impl Guest for Plugin {
    fn call(request: String) -> String {
        fairlead::call(request.as_bytes()).to_json()
    }

    fn render(cluster: String, hosts: String) -> Rendering {
        let response = fairlead::render(&cluster, &hosts);
        let artifacts = response.artifacts.into_iter().map(|artifact| Artifact {
            id: artifact.id,
            kind: artifact.kind.to_string(),
            hosts: artifact.hosts.iter().map(ToString::to_string).collect(),
            path: artifact.path,
            mode: artifact.mode.map(|mode| mode.to_string()),
            secret: artifact.secret,
            content: artifact.content,
            sha256: artifact.sha256,
        });
        let diagnostics = response.diagnostics.into_iter().map(|diagnostic| Diagnostic {
            code: diagnostic.code,
            severity: diagnostic.severity.to_string(),
            message: diagnostic.message,
            hint: diagnostic.hint,
            path: diagnostic.path,
            host: diagnostic.host.map(|host| host.to_string()),
            location: diagnostic.location.map(|at| Location { source: at.source, line: at.line, column: at.column }),
        });
        Rendering {
            ok: response.ok,
            artifacts: artifacts.collect(),
            diagnostics: diagnostics.collect(),
            endpoint: response.endpoint.map(|endpoint| Endpoint {
                url: endpoint.url,
                address: endpoint.address.map(|address| address.to_string()),
                cert_sans: endpoint.cert_sans,
            }),
            plan_json: serde_json::to_string(&response.plan).expect("a step has only string keys"),
        }
    }
}
