use serde_json::{Value as Json, json};

fn commands(mut request: Json) -> String {
    (request["op"], request["format"]) = (json!("check"), json!("github"));
    fairlead::call(request.to_string().as_bytes()).output.unwrap().stdout
}

#[test]
fn a_diagnostic_is_one_command_whatever_its_text_holds() {
    let text = "hosts: [{name: a, roles: [control-plane], address: 192.0.2.1}]\n\
        policy:\n  severity: {single-point-of-failure: off}\n  rules:\n\
        \x20   - {code: mine, for: host, assert: 'false', severity: note, message: \"100%0A\\n::stop\", hint: Do.}\n";
    assert_eq!(
        commands(json!({"sources": [{"name": "./a,b:c\n::d.yaml", "text": text}]})),
        "::notice file=a%2Cb%3Ac%0A%3A%3Ad.yaml,line=1,endLine=1,col=16,endColumn=17,title=mine::100%250A ::stop%0ADo.\n"
    );
}

#[test]
fn a_diagnostic_with_no_file_names_its_field() {
    let commands = commands(json!({"cluster": {"apiServerPort": 0}}));
    assert!(commands.contains("::error title=invalid-value::cluster.apiServerPort: "), "{commands}");
}

#[test]
fn no_character_of_a_file_or_its_name_is_a_command_to_a_terminal() {
    let sources = json!([{"name": "a\u{1b}[2J\nerror: b", "text": "cluster: {\"c\u{9b}2J\": 1}"}]);
    let response =
        json!(fairlead::call(json!({"op": "check", "format": "text", "sources": sources}).to_string().as_bytes()));
    let printed = response["output"]["stderr"].as_str().unwrap();
    assert!(
        printed.contains("2J") && !printed.contains(['\u{1b}', '\u{9b}']) && !printed.contains("\nerror: b"),
        "{printed}"
    );
}
