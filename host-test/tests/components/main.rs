//! Every case gives its expected bytes through `call`, the typed `render` and the command.

mod typed;

use std::sync::LazyLock;

use anyhow::Result;
use fairlead_host_test::components::{Components, Rendering};
use fairlead_host_test::{cases, sha256};
use serde_json::{Value, json};

static COMPONENTS: LazyLock<Components> = LazyLock::new(|| Components::load().unwrap());

#[test]
fn call_gives_the_expected_bytes_in_a_fresh_and_in_a_used_instance() -> Result<()> {
    let mut used = COMPONENTS.instantiate()?;
    for case in cases::all()? {
        let (expected, request) = (case.expected()?, case.request.to_string());
        assert_eq!(case.request, expected.request, "{}: run `make update-cases`", case.name);
        let response = COMPONENTS.instantiate()?.call(&request)?;
        assert_eq!(serde_json::from_str::<Value>(&response)?, expected.response, "{}", case.name);
        assert_eq!(sha256(&response), expected.sha256, "{}", case.name);
        assert_eq!(used.call(&request)?, response, "{}: a second run differs", case.name);
    }
    Ok(())
}

#[test]
fn the_command_gives_the_expected_bytes_and_status() -> Result<()> {
    for case in cases::all()? {
        let expected = case.expected()?;
        let (stdout, succeeded) = COMPONENTS.run_command(case.request.to_string().as_bytes())?;
        assert_eq!(sha256(stdout), expected.sha256, "{}", case.name);
        assert_eq!(succeeded, expected.response["ok"], "{}", case.name);
    }
    Ok(())
}

#[test]
fn the_command_refuses_bytes_that_are_not_text() -> Result<()> {
    let (stdout, succeeded) = COMPONENTS.run_command(b"{\"op\": \"\xff\"}")?;
    assert!(!succeeded);
    assert_eq!(serde_json::from_slice::<Value>(&stdout)?["diagnostics"][0]["code"], "invalid-syntax");
    Ok(())
}

/// `render` takes a cluster and its hosts as JSON, so each case's input is imported first.
#[test]
fn typed_render_agrees_with_call() -> Result<()> {
    let mut instance = COMPONENTS.instantiate()?;
    for case in cases::all()? {
        let mut import = case.request.get("new").unwrap_or(&case.request).clone();
        import["op"] = "import".into();
        import.as_object_mut().unwrap().remove("format");
        let imported: Value = serde_json::from_str(&instance.call(&import.to_string())?)?;
        let (cluster, hosts) = (&imported["document"]["cluster"], &imported["document"]["hosts"]);

        let typed = instance.render(&cluster.to_string(), &hosts.to_string())?;
        let request = json!({"op": "render", "cluster": cluster, "hosts": hosts});
        let mut untyped: Value = serde_json::from_str(&instance.call(&request.to_string())?)?;
        keep_released_fields(&mut untyped);
        assert_eq!(as_response(typed)?, untyped, "{}", case.name);
    }
    Ok(())
}

#[test]
fn typed_render_says_which_argument_is_not_json() -> Result<()> {
    let rendering = COMPONENTS.instantiate()?.render("{}", "[\n{]")?;
    let [diagnostic] = &*rendering.diagnostics else { panic!("{rendering:?}") };
    assert_eq!((rendering.ok, &*diagnostic.code, &*diagnostic.path), (false, "invalid-syntax", "hosts"));
    assert!(diagnostic.message.contains("line 2"), "{}", diagnostic.message);
    Ok(())
}

/// A WIT record cannot gain a field without breaking its hosts, so `render` has only these.
fn keep_released_fields(response: &mut Value) {
    let keep =
        |record: &mut Value, keys: &[&str]| record.as_object_mut().unwrap().retain(|key, _| keys.contains(&&**key));
    keep(response, &["ok", "diagnostics", "artifacts", "plan", "endpoint"]);
    for artifact in response["artifacts"].as_array_mut().unwrap() {
        keep(artifact, &["id", "kind", "hosts", "path", "mode", "secret", "content", "sha256"]);
    }
    for diagnostic in response["diagnostics"].as_array_mut().unwrap() {
        keep(diagnostic, &["code", "severity", "message", "hint", "path", "host", "location"]);
    }
    if let Some(endpoint) = response.get_mut("endpoint") {
        keep(endpoint, &["url", "address", "certSANs"]);
    }
}

fn as_response(rendering: Rendering) -> Result<Value> {
    let without_nulls = |mut record: Value| {
        record.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        record
    };
    let mut response = json!({
        "ok": rendering.ok,
        "diagnostics": rendering.diagnostics.iter().map(|diagnostic| without_nulls(json!(diagnostic))).collect::<Value>(),
        "artifacts": rendering.artifacts.iter().map(|artifact| without_nulls(json!(artifact))).collect::<Value>(),
        "plan": serde_json::from_str::<Value>(&rendering.plan_json)?,
    });
    if let Some(endpoint) = rendering.endpoint {
        response["endpoint"] =
            without_nulls(json!({"url": endpoint.url, "address": endpoint.address, "certSANs": endpoint.cert_sans}));
    }
    Ok(response)
}
