//! Writes YAML with serde-saphyr. The style of each value is chosen here, so that a revision's bytes do not change with
//! the library's guesses, and a text that a template prints is safe wherever it stands.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;
use serde_saphyr::{DoubleQuoted, FlowMap, FlowSeq, LitStr, ser_options};

use crate::spelling::{boolean, spelled_with};

pub fn document(value: &Json) -> String {
    write(Styled { value, is_flow: false }, 2) + "\n"
}

/// A value on one line.
pub fn flow(value: &Json) -> String {
    write(Styled { value, is_flow: true }, 2)
}

/// A string as one scalar, safe in block and flow context.
pub fn scalar(text: &str) -> Cow<'_, str> {
    if is_word(text) { text.into() } else { write(DoubleQuoted(text), 2).into() }
}

/// A text as a `|` block with its lines at `indent` if that keeps every byte, and as one scalar otherwise.
pub fn text_block(text: &str, indent: usize) -> String {
    if fits_block(text) { write(LitStr(text), indent.clamp(1, 64)) } else { scalar(text).into() }
}

/// Without the last line end.
fn write(value: impl Serialize, indent: usize) -> String {
    let options = ser_options! { indent_step: indent, compact_list_indent: false, folded_wrap_chars: usize::MAX };
    let mut text = serde_saphyr::to_string_with_options(&value, options).expect("any JSON can be written as YAML");
    text.pop();
    text
}

/// Whether YAML 1.1 and 1.2 both read it as this text with no quotes.
fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && spelled_with(text, "-_./", 1024)
        && boolean(text).is_none()
        && !text.eq_ignore_ascii_case("null")
}

fn fits_block(text: &str) -> bool {
    let needs_escape =
        |letter: char| letter.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter);
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
        && text.chars().all(|letter| matches!(letter, '\n' | '\t') || !needs_escape(letter))
}

fn is_short_list(value: &Json, items: &[Json]) -> bool {
    items.len() <= 8 && !items.iter().any(|item| item.is_array() || item.is_object()) && flow(value).len() <= 60
}

struct Styled<'v> {
    value: &'v Json,
    is_flow: bool,
}

impl Serialize for Styled<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Json::String(text) if is_word(text) => out.serialize_str(text),
            Json::String(text) if !self.is_flow && fits_block(text) => LitStr(text).serialize(out),
            Json::String(text) => DoubleQuoted(text).serialize(out),
            Json::Array(items) => {
                let is_flow = self.is_flow || is_short_list(self.value, items);
                let items: Vec<_> = items.iter().map(|value| Styled { value, is_flow }).collect();
                if is_flow { FlowSeq(items).serialize(out) } else { items.serialize(out) }
            }
            Json::Object(fields) if self.is_flow => FlowMap(Fields(fields, true)).serialize(out),
            Json::Object(fields) => Fields(fields, false).serialize(out),
            other => other.serialize(out),
        }
    }
}

struct Fields<'v>(&'v serde_json::Map<String, Json>, bool);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, value)| (key, Styled { value, is_flow: self.1 })))
    }
}
