//! What `import` prints renders to the same bytes as what it read.

use serde_json::Value;

use crate::support::*;

/// The cases' passwords that are not one plain word.
const AWKWARD_SECRETS: [&str; 2] = ["a+b/c=*&-too-long", "pa$$ word"];

/// Stands for the user who fills in a placeholder: the secret is whichever word of the input makes the same bytes.
fn renders_the_same(document: &str, original: &Value, words: &[&str]) -> bool {
    let Some((before, after)) = document.split_once("<secret:") else {
        let rendered = call(&request("render", &[("imported.yaml", document)]));
        return ["artifacts", "plan", "endpoint"].iter().all(|part| rendered[part] == original[part]);
    };
    let (_, after) = after.split_once('>').unwrap();
    words.iter().any(|word| renders_the_same(&format!("{before}{word}{after}"), original, words))
}

#[test]
fn every_case_and_example_renders_the_same_after_import() {
    let (mut compared, mut different) = (0, Vec::new());
    for path in files_in("tests/cases/expected") {
        let mut request = serde_json::from_str::<Value>(&read(&path)).unwrap()["request"].take();
        let Some(fields) = request.as_object_mut().filter(|fields| fields["op"] == "render") else { continue };
        fields.retain(|key, _| !matches!(&**key, "host" | "format" | "bundle"));
        // Import leaves out what hosts hold today, which is no part of a description.
        let (original, input) = (call(&request), request.to_string());
        if original["ok"] != true || (input.contains("observed") && input.contains("files")) {
            continue;
        }
        (request["op"], request["format"]) = ("import".into(), "text".into());
        let imported = call(&request);
        let document = text(&imported["output"]["stdout"]);

        let (input, output) = (input.replace("\\n", " "), original["artifacts"].to_string());
        let words = input.split(|character| " ,:{}[]\"'\\=".contains(character));
        let mut words: Vec<_> = words.filter(|word| !document.contains(word) && output.contains(word)).collect();
        words.extend(AWKWARD_SECRETS);
        words.sort_unstable();
        words.dedup();
        compared += 1;
        if !renders_the_same(document, &original, &words) {
            different.push(path);
        }
    }
    assert!(different.is_empty(), "{different:#?}");
    assert!(compared >= 15, "only {compared} cases render");
}
