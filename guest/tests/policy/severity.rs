use serde_json::{Value as Json, json};

use crate::{assert_has, call, only, with_code};

/// The hosted test cluster has two control-plane hosts.
const WARNING: &str = "even-control-plane";

fn render(level: &str, strict: bool) -> Json {
    call(json!({"op": "render", "strict": strict}), "hosted", &format!("policy: {{severity: {{{WARNING}: {level}}}}}"))
}

#[test]
fn a_warning_can_be_raised_lowered_and_silenced() {
    for (level, ok) in [("error", false), ("warning", true), ("note", true)] {
        let response = render(level, false);
        assert_eq!(with_code(&response, WARNING)[0]["severity"], level);
        assert_eq!((&response["ok"], response["artifacts"] != json!([])), (&json!(ok), ok));
    }
    for off in ["off", "\"off\"", "false"] {
        assert!(with_code(&render(off, false), WARNING).is_empty());
    }
}

#[test]
fn strict_raises_what_is_still_a_warning_after_policy() {
    let response = render("warning", true);
    assert_eq!((&with_code(&response, WARNING)[0]["severity"], &response["ok"]), (&json!("error"), &json!(false)));
    assert_eq!(with_code(&render("note", true), WARNING)[0]["severity"], "note");
}

#[test]
fn a_built_in_error_cannot_be_lowered() {
    let request = json!({"op": "render", "set": {"hosts[cp-2].address": "192.0.2.11"}});
    let response = call(request, "nginx", "policy: {severity: {duplicate-address: off}}");
    assert_has(&only(&response, "invalid-value"), "cannot be lowered");
    assert_eq!(with_code(&response, "duplicate-address")[0]["severity"], "error");
}

#[test]
fn a_mistyped_code_is_reported() {
    let response = call(json!({"op": "check"}), "nginx", "policy: {severity: {even-controlplane: error}}");
    assert_has(&only(&response, "invalid-value"), "Did you mean `even-control-plane`?");
}

#[test]
fn the_severity_of_an_own_rule_can_be_changed() {
    let policy = |level| format!("policy: {{severity: {{mine: {level}}}, rules: [{{code: mine, assert: 'false'}}]}}");
    let response = call(json!({"op": "render"}), "nginx", &policy("warning"));
    assert_eq!((&with_code(&response, "mine")[0]["severity"], &response["ok"]), (&json!("warning"), &json!(true)));
    assert!(with_code(&call(json!({"op": "render"}), "nginx", &policy("off")), "mine").is_empty());
}
