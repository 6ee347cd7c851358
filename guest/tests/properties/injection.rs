//! A user's text stays text: it adds no line to a config, no key to YAML and no command to a script.

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io::Write};

use granit_parser::{Event, Parser};
use serde_json::{Value as Json, json};

use crate::samples::DOCUMENTS;
use crate::{call, with};

/// Each ends by using `MARK` as a line, a key, or a file to create.
const MARK: &str = "x9";
const ENDINGS: &[&str] = &[
    "\nx9: 1",
    "\rx9: 1",
    "\u{85}\u{2028}x9: 1",
    "\", x9: \"",
    "', x9: '",
    ", x9: 1",
    "}\nx9 {",
    ";>x9",
    "$(>x9)",
    "`>x9`",
    "';>x9;'",
    "\";>x9;\"",
    "\\';>x9 #",
    "\nEOF\n>x9\n",
];

/// Every way to add `ending` to one text or key in a document, each with the kind of place that it is.
fn variants(value: &Json, place: &str, ending: &str) -> Vec<(String, Json)> {
    let replaced = |key: &dyn serde_json::value::Index, (place, held)| {
        let mut copy = value.clone();
        copy[key] = held;
        (place, copy)
    };
    match value {
        // A VRRP password has eight characters, so the ending must also be tried with little before it.
        Json::String(text) => vec![
            (place.into(), format!("{text}{ending}").into()),
            (format!("{place} short"), format!("a{ending}").into()),
        ],
        Json::Array(items) => (items.iter().enumerate())
            .flat_map(|(index, item)| {
                variants(item, place, ending).into_iter().map(move |variant| replaced(&index, variant))
            })
            .collect(),
        Json::Object(fields) => (fields.iter())
            .flat_map(|(key, held)| {
                let inner = variants(held, &format!("{place}.{key}"), ending);
                let has_own_keys =
                    ["env", "labels", "nodeSelector", "ethernets"].iter().any(|name| place.ends_with(name));
                let added =
                    has_own_keys.then(|| replaced(&format!("{key}{ending}"), (format!("{place} key"), held.clone())));
                inner.into_iter().map(move |variant| replaced(key, variant)).chain(added)
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn assert_no_key(yaml: &str) {
    for event in Parser::new_from_str(yaml) {
        let event = event.unwrap_or_else(|error| panic!("{error}:\n{yaml}")).0;
        assert!(!matches!(event, Event::Scalar { value, .. } if value == MARK), "a key was added:\n{yaml}");
    }
}

fn assert_no_line(config: &str) {
    let mut statements = config.split(['\n', '\r']);
    assert!(!statements.any(|line| line.trim_start().starts_with(MARK)), "a line was added:\n{config}");
}

/// With `FAIRLEAD_ROOT`, a script only edits files under that folder.
fn assert_no_command(script: &str, folder: &Path) {
    for phase in ["prepare", "joined"] {
        let mut shell = Command::new("sh");
        shell.args(["-s", phase]).env("FAIRLEAD_ROOT", folder).current_dir(folder);
        let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        shell.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        let errors = String::from_utf8(shell.wait_with_output().unwrap().stderr).unwrap();
        assert!(!folder.join(MARK).exists() && !errors.to_lowercase().contains("syntax error"), "{errors}\n{script}");
    }
}

#[test]
fn no_text_in_a_document_escapes_its_place() {
    let scripts_run: usize = std::thread::scope(|scope| {
        let runs: Vec<_> =
            ENDINGS.iter().enumerate().map(|(at, ending)| scope.spawn(move || try_everywhere(at, ending))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).sum()
    });
    assert!(scripts_run >= ENDINGS.len(), "only {scripts_run} scripts held the user's text");
}

/// Tells how many scripts held the text.
fn try_everywhere(number: usize, ending: &str) -> usize {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("injection-{}-{number}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    let (mut tried, mut scripts_run) = (HashSet::new(), 0);
    for document in DOCUMENTS.iter().rev() {
        let balancer = &document["cluster"]["balancer"]["type"];
        for (place, variant) in variants(document, "", ending) {
            let is_own = place.starts_with(".cluster.balancer");
            if !tried.insert((place, is_own.then_some(balancer))) {
                continue;
            }
            // Scripts are costly to make, and hold nothing but the artifacts and the plan.
            let plain = call(&with(&variant, json!({"op": "render"})));
            if !plain.ok || !plain.to_json().contains(MARK) {
                continue;
            }
            let response = call(&with(&variant, json!({"op": "render", "bundle": true})));
            let marked = response.files.into_iter().flatten().filter(|file| file.content.contains(MARK));
            let mut has_run_script = false;
            for file in marked {
                match file.paths[0].rsplit('.').next().unwrap() {
                    "yaml" => assert_no_key(&file.content),
                    "json" => drop(serde_json::from_str::<Json>(&file.content).unwrap()),
                    "sh" if file.paths[0].starts_with("scripts/") => {
                        if !std::mem::replace(&mut has_run_script, true) {
                            assert_no_command(&file.content, &folder);
                            scripts_run += 1;
                        }
                    }
                    _ => assert_no_line(&file.content),
                }
            }
        }
    }
    fs::remove_dir_all(&folder).unwrap();
    scripts_run
}
