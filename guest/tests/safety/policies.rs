//! The administrator's policy wins over the document that it checks.

use serde_json::{Value, json};

use crate::*;

const TEAM: &str = "policy: {severity: {missing-domain: error}, rules: [{code: team-rule, assert: 'false'}]}\n";
const ATTEMPTS: [&str; 4] = [
    "policy: {severity: {team-rule: off, missing-domain: off}}\n",
    "policy: {severity: {team-rule: note, ' missing-domain ': warning}}\n",
    "policy: {rules: [], severity: {}}\n",
    "policy: {rules: [{code: team-rule, assert: 'true'}]}\n",
];

fn document() -> String {
    smallest("haproxy").replace("endpoint: {domain: api.example}, ", "")
}

#[track_caller]
fn assert_enforced(response: &Value) {
    let errors = errors(response);
    assert!(errors.contains(&"team-rule") && errors.contains(&"missing-domain"), "{:#}", response["diagnostics"]);
}

#[test]
fn no_document_lowers_or_replaces_a_separate_policy() {
    let inline = |text: &str| run("import", &[("a.yaml", text)], json!({}))["document"].clone();
    for attempt in ATTEMPTS {
        let tenant = document() + attempt;
        assert_enforced(&run("check", &[("tenant.yaml", &tenant), ("team.yaml", TEAM)], json!({})));
        assert_enforced(&run("check", &[("team.yaml", TEAM), ("tenant.yaml", &tenant)], json!({})));
        assert_enforced(&run(
            "check",
            &[("team.yaml", TEAM), ("a/a.yaml", &document()), ("a/b.yaml", attempt)],
            json!({}),
        ));
        assert_enforced(&run("check", &[("team.yaml", TEAM)], inline(&tenant)));
        assert_enforced(&run("check", &[("tenant.yaml", &tenant)], json!({"policy": inline(TEAM)["policy"]})));
    }
    for set in [json!({"policy": null}), json!({"policy.severity.team-rule": "off"})] {
        assert_enforced(&run("check", &[("tenant.yaml", &document()), ("team.yaml", TEAM)], json!({"set": set})));
    }
}

#[test]
fn an_attempt_is_named_and_the_administrator_may_lower_a_rule() {
    let tenant = document() + ATTEMPTS[0];
    let response = run("check", &[("tenant.yaml", &tenant), ("team.yaml", TEAM)], json!({}));
    assert_eq!(codes(&response).iter().filter(|code| **code == "overruled-policy").count(), 2);

    let sources = json!([
        {"name": "tenant.yaml", "text": document()},
        {"name": "admin.yaml", "text": ATTEMPTS[0], "policy": true},
        {"name": "team.yaml", "text": TEAM},
    ]);
    assert_eq!(call(&json!({"op": "check", "sources": sources}))["ok"], true);
}

#[test]
fn an_error_that_was_a_warning_can_be_accepted() {
    let stranded = "cluster: {balancer: {type: haproxy}}\nhosts: [{name: cp-1, roles: [control-plane]}, {name: w, roles: [worker]}]";
    assert_eq!(errors(&run("remove", &[("a.yaml", stranded)], json!({}))), ["stranded-clients"]);
    let accepted = run("remove", &[("a.yaml", stranded)], json!({"set": {"policy.severity.stranded-clients": "note"}}));
    assert!(accepted["ok"] == true && !list(&accepted["plan"]).is_empty());
    assert_eq!(accepted["interruptions"][0]["hosts"], json!(["cp-1", "w"]));
}
