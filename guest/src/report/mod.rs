//! The last stage: what the operation found and made, as the response and in the format that was asked for.

pub mod admission;
mod bundle;
mod capi;
mod checked;
mod ci;
mod diagnostics;
mod excerpt;
mod instructions;
pub mod krm;
mod object_fields;
mod ports;
mod text;
mod work;

pub use capi::kubeadm_control_plane;
pub use work::Work;

use crate::findings::Findings;
use crate::findings::input::{invalid_value, missing_field};
use crate::request::{Format, Op, Options};
use crate::response::{Output, Response};
use crate::state::Artifact;
use crate::syntax::Sources;
use crate::yaml_text;

/// What an operation hands over.
pub struct Outcome {
    pub findings: Findings,
    pub response: Response,
    pub work: Option<Work>,
}

impl Outcome {
    pub fn of(findings: Findings) -> Self {
        Self { findings, response: Response::default(), work: None }
    }
}

pub fn respond(
    Outcome { mut findings, mut response, work }: Outcome,
    sources: &Sources,
    options: &Options,
) -> Response {
    check_options(options, &mut findings);
    response.ok = !findings.has_errors();
    response.diagnostics = diagnostics::locate(findings, sources);
    let mut printed = None;
    if let Some(mut work) = work.filter(|_| response.ok) {
        if let Some(host) = &options.host {
            response.script = wants_script(options).then(|| work.script(host));
            // A departing host's removal may have steps elsewhere.
            if options.op != Some(Op::Remove) {
                work.keep_only(host);
            }
        }
        response.files = (options.bundle == Some(true)).then(|| bundle::files(&work));
        (response.runs, response.interruptions) = (Some(work.runs), Some(work.interruptions));
        (response.installed, response.ports, response.images) = (work.installed, work.ports, work.images);
        (response.artifacts, response.plan, printed) = (work.artifacts, work.steps, work.printed);
    }
    // A program that carries the plan out needs the real bytes. What is printed is for people, and for logs.
    if options.op == Some(Op::Diff) && options.format.is_some() {
        response
            .artifacts
            .iter_mut()
            .filter(|artifact| artifact.secret)
            .for_each(|secret| secret.content = Artifact::MASKED.into());
    }
    response.output = options.format.and_then(|format| output(&response, printed, format, sources, options));
    response
}

/// The Kubernetes objects among the artifacts, for `kubectl apply`.
pub fn objects_to_apply(artifacts: &[Artifact], findings: &mut Findings) -> Option<String> {
    let objects: Vec<_> = artifacts
        .iter()
        .filter(|artifact| artifact.purpose.holds_objects())
        .map(|artifact| &*artifact.content)
        .collect();
    if objects.is_empty() {
        let hint = "Use `--out DIR` or `script`. Only `hosted`, and `kube-vip` on k3s or RKE2, have objects.";
        findings.add(invalid_value::RULE.finding(
            "cluster.balancer.type",
            "this balancer has no Kubernetes objects to apply",
            hint,
        ));
        return None;
    }
    Some(objects.join("---\n"))
}

fn wants_script(options: &Options) -> bool {
    options.op == Some(Op::Script) || options.format == Some(Format::Script)
}

fn check_options(options: &Options, findings: &mut Findings) {
    let Some(op) = options.op else { return };
    let suits = match options.format {
        Some(Format::Script) => matches!(op, Op::Render | Op::Script | Op::Remove | Op::Diff),
        Some(Format::Manifests | Format::Capi) => op == Op::Render,
        _ => true,
    };
    if options.remove == Some(true) && !matches!(op, Op::Survey | Op::Plan) {
        findings.add(invalid_value::RULE.finding("remove", format!("`{op}` has no `remove`"), "Use it with `plan`."));
    }
    if options.fleet == Some(true) && op != Op::Check {
        findings.add(invalid_value::RULE.finding("fleet", format!("`{op}` has no `fleet`"), "Use it with `check`."));
    }
    if options.teardown == Some(true) && op != Op::Remove && options.remove != Some(true) {
        findings.add(invalid_value::RULE.finding(
            "teardown",
            format!("`{op}` has no `teardown`"),
            "Use it with `remove`.",
        ));
    }
    if let (false, Some(format)) = (suits, options.format) {
        findings.add(invalid_value::RULE.finding(
            "format",
            format!("`{op}` has no output as `{format}`"),
            "Use `text`, `json` or `yaml`.",
        ));
    } else if wants_script(options) && options.host.is_none() {
        let hint = "Add `--host NAME`, or use `--out DIR` to get every host's script.";
        findings.add(missing_field::RULE.finding("host", "a script is for one host, and none is named", hint));
    }
}

fn output(
    response: &Response,
    printed: Option<String>,
    format: Format,
    sources: &Sources,
    options: &Options,
) -> Option<Output> {
    let as_text = || excerpt::render_all(&response.diagnostics, sources, options.color == Some(true));
    let (stdout, stderr) = match format {
        Format::Json => return None,
        Format::Sarif => (ci::sarif(&response.diagnostics, sources), String::new()),
        Format::Github => (ci::github(&response.diagnostics), String::new()),
        Format::Yaml if options.op != Some(Op::Import) => {
            (yaml_text::document(&serde_json::json!(response)), String::new())
        }
        _ => (printed.unwrap_or_else(|| text::result(response, options)), as_text()),
    };
    Some(Output { stdout, stderr })
}
