//! Runs the engine on some files. The fuzzer stops at a panic, a hang or too much memory.

use serde_json::{Value, json};

/// `import` reads, checks and tidies, and its text output makes every excerpt.
pub fn import(name: &str, text: &str) {
    answer(&json!({"op": "import", "format": "text", "sources": [{"name": name, "text": text}]}));
}

/// Audits and imports the parts of a text between form feeds, as files of one folder, and checks them as a fleet.
pub fn audit(start: &str, text: &str) {
    let file = |(at, part): (usize, &str)| json!({"name": format!("a/{at}.conf"), "text": if at == 0 { format!("{start}{part}") } else { String::from(part) }});
    let sources: Vec<_> = text.split('\x0c').enumerate().map(file).collect();
    for (op, is_fleet) in [("check", false), ("import", false), ("check", true)] {
        answer(&json!({"op": op, "fleet": is_fleet, "format": "text", "sources": sources}));
    }
}

fn answer(request: &Value) {
    let response = fairlead::call(request.to_string().as_bytes());
    assert!(response.ok || !response.diagnostics.is_empty(), "a refusal must say why");
}
