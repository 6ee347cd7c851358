//! The AdmissionReview that a validating webhook answers with.

use serde_json::{Value as Json, json};

use super::excerpt::one_line;
use crate::findings::Severity;
use crate::response::{Diagnostic, Response};
use crate::state::Interruption;
use crate::syntax::Node;
use crate::words::names;

/// `asked` is the review that came.
pub fn review(asked: &Node, verdict: &Response) -> Json {
    let request = asked.get("request");
    let of = |severity| verdict.diagnostics.iter().filter(move |found| found.severity == severity);
    let errors: Vec<_> = of(Severity::Error).collect();
    let mut response = json!({"uid": request.get("uid").raw(), "allowed": errors.is_empty()});
    if !errors.is_empty() {
        let cause = |found: &&Diagnostic| json!({"reason": "FieldValueInvalid", "field": field(found), "message": sentence(found)});
        let text = |keys: &[&str]| request.first_of(keys).str().unwrap_or_default();
        response["status"] = json!({
            "status": "Failure",
            "code": 422,
            "reason": "Invalid",
            "message": errors.iter().map(|found| line(found)).collect::<Vec<_>>().join(" "),
            "details": {
                "group": text(&["kind.group"]),
                "kind": text(&["object.kind"]),
                "name": text(&["object.metadata.name", "name"]),
                "causes": errors.iter().map(cause).collect::<Json>(),
            },
        });
    }
    let gaps = verdict.interruptions.iter().flatten().map(interruption);
    let warnings: Vec<_> = of(Severity::Warning).map(line).chain(gaps).collect();
    if !warnings.is_empty() {
        response["warnings"] = warnings.into();
    }
    let version = asked.get("apiVersion").str().unwrap_or("admission.k8s.io/v1");
    json!({"apiVersion": version, "kind": "AdmissionReview", "response": response})
}

/// Empty for a fault in the administrator's own files.
fn field(found: &Diagnostic) -> &str {
    found.object.as_ref().map_or("", |object| &object.path)
}

fn sentence(found: &Diagnostic) -> String {
    one_line(&format!("{} [{}]. {}", found.message, found.code, found.hint))
}

fn line(found: &Diagnostic) -> String {
    match (field(found), &found.location) {
        ("", Some(place)) if found.object.is_none() => {
            one_line(&format!("{}:{}: {}", place.source, place.line, sentence(found)))
        }
        ("", _) => sentence(found),
        (field, _) => one_line(&format!("{field}: {}", sentence(found))),
    }
}

fn interruption(gap: &Interruption) -> String {
    format!("carrying this change out interrupts {}. {}", names(&gap.clients), gap.why)
}
