//! Runs the engine on one file. The fuzzer stops at a panic, a hang or too much memory.

use serde_json::json;

/// `import` reads, checks and tidies, and its text output makes every excerpt.
pub fn import(name: &str, text: &str) {
    let request = json!({"op": "import", "format": "text", "sources": [{"name": name, "text": text}]});
    let response = fairlead::call(request.to_string().as_bytes());
    assert!(response.ok || !response.diagnostics.is_empty(), "a refusal must say why");
}
