use std::collections::HashSet;

use serde_json::json;

use super::catalogue::all;
use crate::findings::Rule;
use crate::findings::examples::Edit;
use crate::response::Response;

fn run(rule: &Rule, edits: &[Edit]) -> Response {
    let side = |edits| json!({"sources": [{"name": "example.yaml", "text": rule.example.text(edits)}]});
    let mut request =
        if rule.example.op == "diff" { json!({"old": side(&[]), "new": side(edits)}) } else { side(edits) };
    let (op, flags) = rule.example.op.split_once(' ').unwrap_or((rule.example.op, ""));
    (request["op"], request["fleet"]) = (op.into(), (flags == "--fleet").into());
    request["format"] = flags.strip_prefix("-o ").unwrap_or("text").into();
    crate::call(request.to_string().as_bytes())
}

fn assert_for_all(holds: impl Fn(&Rule, &Response) -> bool, edits: impl Fn(&Rule) -> &[Edit]) {
    let failure = |rule: &Rule| {
        let response = run(rule, edits(rule));
        (!holds(rule, &response)).then(|| format!("--- {}\n{}", rule.code, response.output.unwrap().stderr))
    };
    let failures: String = all().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_bad_example_breaks_its_rule_and_is_told_where_and_what_to_change() {
    let is_reported = |rule: &Rule, response: &Response| {
        let mut own = response.diagnostics.iter().filter(|diagnostic| diagnostic.code == rule.code);
        own.any(|diagnostic| {
            diagnostic.severity == rule.default_severity()
                && diagnostic.location.is_some()
                && !diagnostic.hint.is_empty()
        })
    };
    assert_for_all(is_reported, |rule| rule.example.bad);
}

#[test]
fn a_host_that_a_message_names_is_among_its_hosts() {
    let has_its_hosts = |rule: &Rule, response: &Response| {
        let text = rule.example.text(rule.example.bad);
        response.diagnostics.iter().all(|diagnostic| {
            let words = diagnostic.message.split(|it: char| !it.is_alphanumeric() && it != '-');
            let is_host =
                |word: &&str| ["cp-", "worker-", "lb-"].iter().any(|it| word.starts_with(it) && text.contains(word));
            words.filter(is_host).all(|name| diagnostic.hosts.iter().any(|host| &**host == name))
        })
    };
    assert_for_all(has_its_hosts, |rule| rule.example.bad);
}

#[test]
fn every_good_example_passes() {
    let passes = |rule: &Rule, response: &Response| {
        response.ok && response.diagnostics.iter().all(|diagnostic| diagnostic.code != rule.code)
    };
    assert_for_all(passes, |rule| rule.example.good);
}

#[test]
fn codes_are_unique_and_in_kebab_case() {
    let mut seen = HashSet::new();
    for rule in all() {
        assert!(seen.insert(rule.code), "{} is listed twice", rule.code);
        assert!(
            rule.code.split('-').all(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase()))
        );
        assert!(rule.finds.ends_with('.') && rule.breaks.ends_with('.'), "{} needs whole sentences", rule.code);
    }
}
