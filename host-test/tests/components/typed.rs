//! `typed.answer` takes what `call` takes, and its records say what the JSON says.

use anyhow::Result;
use fairlead_host_test::components::Instance;
use fairlead_host_test::components::typed::{Input, Login, Request, Response, Source, Switches};
use fairlead_host_test::{cases, sha256};
use serde_json::{Map, Value, json};

use crate::COMPONENTS;

const SWITCHES: [(&str, Switches); 9] = [
    ("strict", Switches::STRICT),
    ("fleet", Switches::FLEET),
    ("remove", Switches::REMOVE),
    ("teardown", Switches::TEARDOWN),
    ("sshByName", Switches::SSH_BY_NAME),
    ("color", Switches::COLOR),
    ("bundle", Switches::BUNDLE),
    ("topology", Switches::TOPOLOGY),
    ("probeTargets", Switches::PROBE_TARGETS),
];

#[test]
fn every_case_gives_its_bytes_and_the_same_in_records() -> Result<()> {
    let mut instance = COMPONENTS.instantiate()?;
    for case in cases::all()? {
        let response = instance.answer(&request(case.request.clone()))?;
        assert_eq!(sha256(&response.json), case.expected()?.sha256, "{}", case.name);
        records_agree(&response, &case.name)?;
    }
    Ok(())
}

/// Each part is added to a request whose response it changes, so a part that got lost would show.
#[test]
fn every_part_of_a_request_arrives() -> Result<()> {
    let hosts = json!([
        {"name": "cp-1", "roles": ["control-plane"], "address": "192.0.2.1"},
        {"name": "node-1", "roles": ["worker"], "address": "192.0.2.2"},
    ]);
    let document = json!({"cluster": {"balancer": {"type": "haproxy"}}, "hosts": hosts});
    let policy = json!({"rules": [{"code": "mine", "assert": "false"}]});
    let warning = json!({"rules": [{"code": "mine", "assert": "false", "severity": "warning"}]});
    let on_document = |more: Value| merged(&document, &more);
    let render = on_document(json!({"op": "render"}));
    let survey = on_document(json!({"op": "survey"}));
    let team_policy = json!({"name": "a/team", "text": "policy: {severity: {missing-domain: warning}}"});
    let file = |text: &str, more: Value| json!({"sources": [team_policy, merged(&json!({"name": "a/b", "text": text}), &more)]});
    let with_file = |text: &str| merged(&render, &file(text, json!({})));
    let lax_policy = "policy: {severity: {missing-domain: note}}";

    let mut instance = COMPONENTS.instantiate()?;
    let mut idle = Vec::new();
    for (base, part) in [
        (&render, json!({"cluster": {"balancer": {"type": "nginx"}}})),
        (&render, json!({"hosts": [hosts[0]]})),
        (&render, json!({"observed": {"notAField": 7}})),
        (&render, json!({"policy": policy})),
        (&render, json!({"templates": {"haproxy.cfg": "# \"é\"\n"}})),
        (&render, json!({"set": {"cluster.endpoint.port": 7443}})),
        (&render, json!({"host": "node-1"})),
        (&render, json!({"format": "text"})),
        (&render, json!({"bundle": true})),
        (&render, json!({"topology": true})),
        (&render, json!({"notAField": [1]})),
        (&with_file("# a"), file("# a", json!({"template": "haproxy.cfg"}))),
        (&with_file("Some notes."), file("Some notes.", json!({"fromFolder": true}))),
        (&with_file(lax_policy), file(lax_policy, json!({"policy": true}))),
        (&on_document(json!({"op": "check", "policy": warning})), json!({"strict": true})),
        (&on_document(json!({"op": "check", "policy": policy, "format": "text"})), json!({"color": true})),
        (&on_document(json!({"op": "check"})), json!({"probeTargets": true})),
        (&merged(&json!({"op": "check"}), &file(&document.to_string(), json!({}))), json!({"fleet": true})),
        (&render, json!({"teardown": true})),
        (&render, json!({"remove": true})),
        (&survey, json!({"sshByName": true})),
        (&survey, json!({"ssh": {"user": "ops"}})),
        (&survey, json!({"ssh": {"port": 2222}})),
        (&survey, json!({"ssh": {"identityFile": "/keys/ops"}})),
        (&json!({"op": "diff", "new": document}), json!({"old": document})),
        (&json!({"op": "diff", "old": document}), json!({"new": document})),
        (&json!({"op": "explain"}), json!({"code": "duplicate-address"})),
    ] {
        let with_part = agrees_with_call(&mut instance, merged(base, &part))?;
        if with_part.json == instance.call(&base.to_string())? {
            idle.push(part.to_string());
        }
    }
    assert!(idle.is_empty(), "these change nothing: {idle:?}");

    let facts = json!({"facts": {"cp-1": {"end": ""}, "node-1": {"end": ""}}});
    let plan = agrees_with_call(&mut instance, on_document(json!({"op": "plan", "observed": facts})))?;
    assert!(!plan.scripts.is_empty() && !plan.runs.is_empty(), "{}", plan.json);
    let script = agrees_with_call(&mut instance, on_document(json!({"op": "script", "host": "node-1"})))?;
    assert!(script.script.is_some(), "{}", script.json);
    Ok(())
}

#[test]
fn a_part_that_is_not_one_json_value_is_named() -> Result<()> {
    let mut instance = COMPONENTS.instantiate()?;
    let blank = request(json!({"op": "diff"}));
    for text in ["", "[\n{]", r#"{}, "op": "version""#] {
        let hosts = Input { hosts: Some(text.into()), ..blank.input.clone() };
        let set = Input { set: vec![("cluster.name".into(), text.into())], ..blank.input.clone() };
        let more = Input { more: vec![("strict".into(), text.into())], ..blank.input.clone() };
        for (path, request) in [
            ("hosts", Request { input: hosts.clone(), ..blank.clone() }),
            ("old.hosts", Request { old: Some(hosts), ..blank.clone() }),
            ("new.set.cluster.name", Request { new: Some(set), ..blank.clone() }),
            ("strict", Request { input: more, ..blank.clone() }),
        ] {
            let response = instance.answer(&request)?;
            let [diagnostic] = &*response.diagnostics else { panic!("{}", response.json) };
            assert_eq!((response.ok, &*diagnostic.code, &*diagnostic.path), (false, "invalid-syntax", path));
        }
    }
    Ok(())
}

fn merged(base: &Value, more: &Value) -> Value {
    base.as_object().unwrap().iter().chain(more.as_object().unwrap()).map(|(k, v)| (k.clone(), v.clone())).collect()
}

fn agrees_with_call(instance: &mut Instance, json: Value) -> Result<Response> {
    let text = json.to_string();
    let response = instance.answer(&request(json))?;
    assert_eq!(response.json, instance.call(&text)?, "{text}");
    records_agree(&response, &text)?;
    Ok(response)
}

/// Every field that the records have is as in the JSON, with nothing missing inside it.
fn records_agree(response: &Response, name: &str) -> Result<()> {
    let json: Value = serde_json::from_str(&response.json)?;
    for (key, value) in serde_json::to_value(response)?.as_object().unwrap() {
        if key != "json" {
            let (typed, untyped) = (comparable(value), comparable(&json[key]));
            assert_eq!(typed, untyped, "{name}: {key}");
        }
    }
    Ok(())
}

/// Spells keys alike, and leaves out what the JSON may: null, false and empty lists.
fn comparable(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key.replace('_', "").to_lowercase(), comparable(value)))
            .filter(|(_, value)| !value.is_null())
            .collect(),
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(comparable).collect(),
        Value::Bool(false) => Value::Null,
        other => other.clone(),
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

fn request(json: Value) -> Request {
    let Value::Object(mut fields) = json else { panic!("{json}") };
    let mut take = |key: &str| fields.shift_remove(key).unwrap_or_default();
    let side = |side: Value| side.as_object().cloned().map(input);
    let ssh = take("ssh");
    Request {
        op: text(&take("op")).unwrap(),
        old: side(take("old")),
        new: side(take("new")),
        host: text(&take("host")),
        code: text(&take("code")),
        format: text(&take("format")),
        ssh: ssh.is_object().then(|| Login {
            user: text(&ssh["user"]),
            port: ssh["port"].as_u64().map(|port| port.try_into().unwrap()),
            identity_file: text(&ssh["identityFile"]),
        }),
        switches: SWITCHES.iter().filter(|(key, _)| take(key) == true).fold(Switches::empty(), |all, one| all | one.1),
        input: input(fields),
    }
}

fn input(mut fields: Map<String, Value>) -> Input {
    let [cluster, hosts, observed, policy] =
        ["cluster", "hosts", "observed", "policy"].map(|key| fields.shift_remove(key).map(|json| json.to_string()));
    let [sources, templates, set] =
        ["sources", "templates", "set"].map(|key| fields.shift_remove(key).unwrap_or_default());
    let pairs = |fields: Option<&Map<String, Value>>, write: fn(&Value) -> String| {
        fields.into_iter().flatten().map(|(key, value)| (key.clone(), write(value))).collect()
    };
    let source = |source: &Value| Source {
        name: text(&source["name"]).unwrap(),
        text: text(&source["text"]).unwrap(),
        from_folder: source["fromFolder"] == true,
        policy: source["policy"] == true,
        template: text(&source["template"]),
    };
    Input {
        sources: sources.as_array().into_iter().flatten().map(source).collect(),
        cluster,
        hosts,
        observed,
        policy,
        templates: pairs(templates.as_object(), |template| text(template).unwrap()),
        set: pairs(set.as_object(), Value::to_string),
        more: pairs(Some(&fields), Value::to_string),
    }
}
