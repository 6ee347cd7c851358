//! Policy, the user's own rules and templates, and the formats for CI, through `call`.

mod github;
mod rules;
mod severity;
mod templates;

use serde_json::{Value as Json, json};

/// The test cluster with this balancer.
fn cluster(balancer: &str) -> &'static str {
    let mut clusters = include_str!("../clusters.yaml").split("---\n");
    clusters.find(|text| text.contains(&format!("type: {balancer}"))).unwrap()
}

/// Runs a request on a test cluster, with `beside` as a second file.
fn call(mut request: Json, balancer: &str, beside: &str) -> Json {
    request["sources"] =
        json!([{"name": "cluster.yaml", "text": cluster(balancer)}, {"name": "own.yaml", "text": beside}]);
    json!(fairlead::call(request.to_string().as_bytes()))
}

fn with_code<'r>(response: &'r Json, code: &str) -> Vec<&'r Json> {
    response["diagnostics"].as_array().unwrap().iter().filter(|diagnostic| diagnostic["code"] == code).collect()
}

/// The one diagnostic with a code, as `line: message hint`.
#[track_caller]
fn only(response: &Json, code: &str) -> String {
    let [diagnostic] = with_code(response, code)[..] else { panic!("not one {code}: {:#}", response["diagnostics"]) };
    let [message, hint] = ["message", "hint"].map(|field| diagnostic[field].as_str().unwrap());
    format!("{}: {message}. {hint}", diagnostic["location"]["line"])
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
