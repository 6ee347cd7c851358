//! Writes YAML that means the same to 1.1 and 1.2 parsers. A library's choice of quotes could change
//! within a revision, so it is made here.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value as Json;

/// A string as one scalar, safe in block and flow context.
pub fn scalar(text: &str) -> Cow<'_, str> {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && crate::values::spelled_with(text, "-_./", 1024)
        && crate::values::boolean(text).is_none()
        && !text.eq_ignore_ascii_case("null");
    if is_word {
        return text.into();
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            _ if is_printable(character) => quoted.push(character),
            _ => write!(quoted, "\\u{:04x}", u32::from(character)).expect("a string takes any text"),
        }
    }
    (quoted + "\"").into()
}

fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A value on one line.
pub fn flow(value: &Json) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::String(text) => scalar(text).into(),
        Json::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Json::Object(fields) => {
            format!(
                "{{{}}}",
                joined(fields.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value))).collect())
            )
        }
        other => other.to_string(),
    }
}

pub fn document(value: &Json) -> String {
    let mut text = String::new();
    block(&mut text, value, 0, "");
    text
}

/// Writes a value whose key or dash is already written, and `gap` before it if it fits on that line.
fn block(out: &mut String, value: &Json, indent: usize, gap: &str) {
    const LONGEST_FLOW: usize = 60;
    let pad = " ".repeat(indent);
    let start_line = |out: &mut String, is_first: bool| match (is_first, gap) {
        (true, "") => {}
        (true, _) => out.extend(["\n", &pad]),
        (false, _) => out.push_str(&pad),
    };
    let is_short = |items: &[Json]| {
        items.len() <= 8
            && !items.iter().any(|item| item.is_array() || item.is_object())
            && flow(value).len() <= LONGEST_FLOW
    };
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            for (at, (key, value)) in fields.iter().enumerate() {
                start_line(out, at == 0);
                out.extend([&*scalar(key), ":"]);
                block(out, value, indent + 2, " ");
            }
        }
        Json::Array(items) if !is_short(items) => {
            for (at, item) in items.iter().enumerate() {
                start_line(out, at == 0);
                out.push_str("- ");
                block(out, item, indent + 2, "");
            }
        }
        Json::String(text) if indent > 0 => out.extend([gap, &text_block(text, indent), "\n"]),
        _ => out.extend([gap, &flow(value), "\n"]),
    }
}

/// A text as a `|` block with its lines at `indent` if that keeps every byte, and as one scalar otherwise.
pub fn text_block(text: &str, indent: usize) -> String {
    if !fits_literal_block(text) {
        return scalar(text).into();
    }
    let (pad, mut block) = (" ".repeat(indent), String::from(if text.ends_with('\n') { "|" } else { "|-" }));
    text.lines().for_each(|line| block.extend(["\n", if line.is_empty() { "" } else { &pad }, line]));
    block
}

fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
        && text.chars().all(|character| is_printable(character) || matches!(character, '\n' | '\t'))
}
