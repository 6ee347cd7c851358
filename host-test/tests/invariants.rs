//! What holds for every case's response. `components.rs` shows that these are the components' own.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result};
use fairlead_host_test::{cases, repository, sha256};
use serde_json::{Value, json};

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn schema() -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(repository().join("docs/schema.json"))?)?)
}

#[test]
fn an_error_leaves_no_artifacts_and_no_plan() -> Result<()> {
    for case in cases::all()? {
        let response = case.expected()?.response;
        let has_error = list(&response["diagnostics"]).iter().any(|diagnostic| diagnostic["severity"] == "error");
        assert_eq!(response["ok"], !has_error, "{}", case.name);
        assert!(
            !has_error || (list(&response["artifacts"]).is_empty() && list(&response["plan"]).is_empty()),
            "{}",
            case.name
        );
    }
    Ok(())
}

#[test]
fn every_yaml_artifact_parses_and_matches_its_checksum() -> Result<()> {
    for artifact in cases::artifacts(|_| true)? {
        assert_eq!(sha256(&artifact.content), artifact.sha256, "{}: {}", artifact.case, artifact.id);
        if artifact.kind != "file" || artifact.path.ends_with(".yaml") {
            let documents: Vec<Value> =
                serde_saphyr::from_multiple(&artifact.content).context(artifact.case.clone())?;
            assert!(
                !documents.is_empty() && documents.iter().all(Value::is_object),
                "{}: {}",
                artifact.case,
                artifact.id
            );
        }
    }
    Ok(())
}

#[test]
fn a_plan_is_in_running_order_and_refers_only_to_what_exists() -> Result<()> {
    for case in cases::all()? {
        let response = case.expected()?.response;
        let (mut earlier, mut last_phase) = (HashSet::new(), 0);
        for step in list(&response["plan"]) {
            let place = format!("{}: {}", case.name, step["id"]);
            let phase = ["detour", "prepare", "handover", "joined", "finish"]
                .iter()
                .position(|phase| step["phase"] == *phase)
                .context(place.clone())?;
            assert!(phase >= last_phase, "{place}");
            last_phase = phase;
            let mut causes = ["after", "changedSteps"].iter().flat_map(|field| list(&step[field]));
            assert!(causes.all(|id| earlier.contains(id)), "{place}");
            assert!(earlier.insert(step["id"].clone()), "{place} is there twice");
            assert!(list(&step["restoreSteps"]).iter().all(|id| earlier.contains(id)), "{place}");
            if let Some(id) = step.get("artifact") {
                let artifact = list(&response["artifacts"])
                    .iter()
                    .find(|artifact| artifact["id"] == *id)
                    .context(place.clone())?;
                assert!(list(&step["hosts"]).iter().all(|host| list(&artifact["hosts"]).contains(host)), "{place}");
            }
        }
    }
    Ok(())
}

#[test]
fn responses_and_good_documents_fit_the_schema() -> Result<()> {
    let schema = schema()?;
    let for_documents = jsonschema::validator_for(&schema)?;
    let for_responses = jsonschema::validator_for(&json!({"$ref": "#/$defs/Response", "$defs": schema["$defs"]}))?;
    let assert_fits = |validator: &jsonschema::Validator, value: &Value, name: &str| {
        let faults: Vec<_> =
            validator.iter_errors(value).map(|fault| format!("{}: {fault}", fault.instance_path)).collect();
        assert!(faults.is_empty(), "{name}: {faults:#?}");
    };
    for case in cases::all()? {
        assert_fits(&for_responses, &case.expected()?.response, &case.name);
        if case.name.starts_with("example-") && !case.name.starts_with("example-import-") {
            let text = case.request["sources"][0]["text"].as_str().context("no text")?;
            assert_fits(&for_documents, &serde_saphyr::from_str(text)?, &case.name);
        }
    }
    assert!(!for_documents.is_valid(&json!({"cluster": {"balancer": {"type": "haproxy", "mode": "arp"}}})));
    Ok(())
}
