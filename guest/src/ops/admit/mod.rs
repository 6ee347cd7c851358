//! `admit`: a validating admission webhook's answer. The last source is the review, and the rest of the input is the
//! administrator's.

mod lone;

use super::cluster::with_cluster;
use super::{diff, render};
use crate::balancers;
use crate::change::rules::{endpoint_changed, unsafe_change};
use crate::findings::input::{invalid_syntax, unknown_format};
use crate::findings::{Findings, Severity};
use crate::report::{self, Outcome, admission};
use crate::request::{File, Format, Input, Op, Options};
use crate::response::{Output, Response};
use crate::syntax::{self, Budget, Node, Source, Sources};
use lone::Lone;

pub fn run(mut input: Input, options: &Options) -> Response {
    let (mut sources, mut findings) = (Sources::default(), Findings::default());
    let file = input.files.pop().unwrap_or(File::new("stdin", ""));
    let Some(review) = parse(&sources.add(file.name, file.text, false), &mut findings) else {
        return report::respond(Outcome::of(findings), &sources, options);
    };
    let [new, old] = ["request.object", "request.oldObject"].map(|keys| review.at(keys));
    let mut verdict = if new.is_map() { judge(new, old, &input, options) } else { Response::default() };
    // A finalizer must be able to go, and a status to change, whatever the rules have come to say of the rest.
    if old.is_map() && has_same_content(old, new) {
        verdict.diagnostics.iter_mut().for_each(|found| found.severity = found.severity.min(Severity::Warning));
    }
    let ok = verdict.diagnostics.iter().all(|found| found.severity != Severity::Error);
    let answer = admission::review(&review, &verdict);
    let is_printed = options.format.is_some_and(|format| format != Format::Json);
    let output = is_printed.then(|| Output { stdout: format!("{answer}\n"), stderr: String::new() });
    Response { ok, diagnostics: verdict.diagnostics, review: Some(answer), output, ..Response::default() }
}

fn parse<'a>(source: &Source<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    let mut documents = syntax::parse(source.text, source.span, &mut Budget::default())
        .map_err(|error| {
            findings.add(invalid_syntax::from_parser(&error, "", source.span.slice(error.offset, error.offset)))
        })
        .ok()?;
    let is_review = |it: &Node| it.get("kind").is("AdmissionReview") && it.at("request.uid").str().is_some();
    let review = documents.pop().filter(|it| documents.is_empty() && is_review(it));
    if review.is_none() {
        let hint = "Give what the API server sends to a validating webhook.";
        let message = "the input is not one AdmissionReview with a `request.uid`";
        findings.add(unknown_format::RULE.finding("", message, hint).span(source.span));
    }
    review
}

fn has_same_content(old: &Node, new: &Node) -> bool {
    let parts = ["spec", "data", "stringData", "metadata.labels"];
    parts.iter().all(|keys| old.at(keys).to_json() == new.at(keys).to_json())
}

fn judge(new: &Node, old: &Node, site: &Input, options: &Options) -> Response {
    let options = |op| Options { op: Some(op), strict: options.strict, ..Options::default() };
    let (lone, earlier) = (Lone::new(new), Lone::new(old));
    let (input, mut sources) = (lone.beside(site), Sources::default());
    let outcome = render::run(input.clone(), &options(Op::Check), &mut sources);
    let mut checked = report::respond(outcome, &sources, &options(Op::Check));
    let is_whole = checked.ok;
    checked.diagnostics = lone.own_faults(checked.diagnostics);
    let is_denied = checked.diagnostics.iter().any(|found| found.severity == Severity::Error);
    // A running balancer's own objects are audited, and fairlead plans no change of theirs.
    if !old.is_map() || is_denied || !lone.is_about_cluster() || checked.balancer.is_none() || checked.audited.is_some()
    {
        return checked;
    }

    let (options, old_input, mut sources) = (options(Op::Diff), earlier.beside(site), Sources::default());
    let changed = is_whole.then(|| {
        let outcome = diff::between(old_input.clone(), input.clone(), &options, &mut sources);
        report::respond(outcome, &sources, &options)
    });
    match changed.filter(|changed| changed.diagnostics.iter().all(|found| !found.path.starts_with("old"))) {
        Some(changed) => changed,
        None => {
            let mut sources = Sources::default();
            let findings = compare_settings(old_input, input, &options, &mut sources);
            checked.diagnostics.extend(report::respond(Outcome::of(findings), &sources, &options).diagnostics);
            checked
        }
    }
}

/// What can be told of a change with no plan: the hosts are in other objects, or the old object was broken.
fn compare_settings<'a>(old: Input<'a>, new: Input<'a>, options: &Options, sources: &mut Sources<'a>) -> Findings {
    let (mut findings, mut old_findings) = (Findings::default(), Findings::default());
    with_cluster(old, options, &mut Sources::default(), &mut old_findings, |_, old, old_findings| {
        // Settings that cannot be read were never in force.
        if old.balancer_type.is_none() || old_findings.any_invalid(|path| path.starts_with("cluster")) {
            return;
        }
        with_cluster(new, options, sources, &mut findings, |_, new, findings| {
            *findings = Findings::default();
            endpoint_changed::compare(old.url().as_deref(), &old.cert_names(), new, findings);
            balancers::installer(new).check_change(old, new, findings);
            if old.distribution != new.distribution {
                findings.add(unsafe_change::of_other_distribution());
            }
        });
    });
    findings
}
