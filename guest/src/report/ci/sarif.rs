//! SARIF 2.1.0, which code scanning services read.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::repository_path;
use crate::policy::catalogue;
use crate::response::Diagnostic;
use crate::syntax::{Location, Source, Sources};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// One result to a line. Each is written as it is made, since a tree of them all would be many times their size.
pub fn sarif(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let (mut indexes, mut rules, mut results) = (BTreeMap::new(), Vec::new(), String::new());
    // GitHub refuses a whole upload in which one result has no file.
    let start = |file: &Source| Location { source: file.name.into(), line: 1, column: 1, end_line: 1, end_column: 1 };
    let anywhere = sources.first().map(start);
    for diagnostic in diagnostics {
        let index = *indexes.entry(&diagnostic.code).or_insert_with(|| {
            rules.push(rule(diagnostic));
            rules.len() - 1
        });
        results += if results.is_empty() { "\n" } else { ",\n" };
        results += &result(diagnostic, index, diagnostic.location.as_ref().or(anywhere.as_ref())).to_string();
    }
    let tool = json!({"driver": {
        "name": "fairlead",
        "version": env!("CARGO_PKG_VERSION"),
        "informationUri": env!("CARGO_PKG_REPOSITORY"),
        "rules": rules,
    }});
    let run = format!("{{\"tool\":{tool},\"columnKind\":\"unicodeCodePoints\",\"results\":[{results}\n]}}");
    format!("{{\"$schema\":\"{SCHEMA}\",\"version\":\"2.1.0\",\"runs\":[{run}]}}\n")
}

fn rule(first: &Diagnostic) -> Json {
    let Some(rule) = catalogue::all().find(|rule| rule.code == first.code) else {
        let summary = json!({"text": format!("The rule `{}` in `policy.rules`.", first.code)});
        let help = json!({"text": plain_text(&first.hint)});
        return json!({"id": first.code, "shortDescription": summary, "fullDescription": summary, "help": help});
    };
    json!({
        "id": rule.code,
        "shortDescription": {"text": rule.finds},
        "fullDescription": {"text": rule.breaks},
        "help": {"text": rule.breaks, "markdown": rule.page()},
        "helpUri": format!("{}/blob/main/docs/rules.md#{}", env!("CARGO_PKG_REPOSITORY"), rule.code),
        "defaultConfiguration": {"level": rule.default_severity()},
    })
}

fn result(diagnostic: &Diagnostic, rule_index: usize, location: Option<&Location>) -> Json {
    let mut place = serde_json::Map::new();
    if let Some(at) = location {
        let region =
            json!({"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column});
        place
            .insert("physicalLocation".into(), json!({"artifactLocation": {"uri": uri(&at.source)}, "region": region}));
    }
    if !diagnostic.path.is_empty() {
        place.insert("logicalLocations".into(), json!([{"fullyQualifiedName": diagnostic.path}]));
    }
    json!({
        "ruleId": diagnostic.code,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": {"text": plain_text(&format!("{}\n{}", diagnostic.message, diagnostic.hint))},
        "locations": if place.is_empty() { json!([]) } else { json!([place]) },
    })
}

/// In a message, `[text](target)` would be a link.
fn plain_text(text: &str) -> String {
    text.replace("](", "]\u{200b}(")
}

fn uri(source: &str) -> String {
    let path = repository_path(source);
    let has_drive = path.starts_with(|letter: char| letter.is_ascii_alphabetic()) && path[1..].starts_with(":/");
    let (start, rest) = match has_drive {
        true => (format!("file:///{}", &path[..2]), &path[2..]),
        false => (if path.starts_with('/') { "file://" } else { "" }.to_owned(), &*path),
    };
    rest.bytes().fold(start, |uri, byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => {
            uri + char::from(byte).encode_utf8(&mut [0; 4])
        }
        _ => uri + &format!("%{byte:02X}"),
    })
}
