//! JSON to a tree. serde_json does the parsing but tells no positions, so a cursor follows it through the text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Budget, Entry, Node, Span, SyntaxError, Value};
use crate::limits;

/// Reads one value after another, as tools print the pages of a list.
pub fn parse<'a>(text: &'a str, origin: Span, budget: &mut Budget) -> Result<Vec<Node<'a>>, SyntaxError> {
    let mut cursor = Cursor { text, origin, at: 0, depth: 0, budget, refusal: None };
    let mut parser = serde_json::Deserializer::from_str(text);
    let mut values = Vec::new();
    while parser.end().is_err() {
        match (&mut cursor).deserialize(&mut parser) {
            Ok(value) => values.push(value),
            Err(error) => return Err(cursor.refusal.unwrap_or_else(|| locate(text, &error))),
        }
        // Each failed `end` counts the lines so far, which many tiny values would make quadratic.
        if values.len() > MAX_VALUES {
            return Err(SyntaxError::limit(cursor.at, format!("the file holds more than {MAX_VALUES} JSON texts")));
        }
    }
    Ok(values)
}

const MAX_VALUES: usize = 1_000;

fn locate(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    SyntaxError::new(offset, format!("not valid JSON: {cause}"))
}

struct Cursor<'a, 'b> {
    text: &'a str,
    origin: Span,
    at: usize,
    depth: usize,
    budget: &'b mut Budget,
    refusal: Option<SyntaxError>,
}

impl<'a> Cursor<'a, '_> {
    fn skip(&mut self, skipped: impl Fn(u8) -> bool) {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && skipped(bytes[self.at]) {
            self.at += 1;
        }
    }

    fn skip_punctuation(&mut self) {
        self.skip(|byte| byte <= b' ' || byte == b',' || byte == b':');
    }

    fn word<E>(&mut self) -> Result<Value<'a>, E> {
        let start = self.at;
        self.skip(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'));
        Ok(Value::Plain(Cow::Borrowed(self.text.get(start..self.at).unwrap_or_default())))
    }

    fn refuse<E: Error>(&mut self, refusal: SyntaxError) -> E {
        self.refusal = Some(refusal);
        E::custom("refused")
    }

    fn open<E: Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > limits::DEPTH {
            return Err(self.refuse(SyntaxError::too_deep(self.at)));
        }
        self.at += 1;
        Ok(())
    }

    fn close(&mut self) {
        self.skip_punctuation();
        self.at += 1;
        self.depth -= 1;
    }
}

impl<'a> DeserializeSeed<'a> for &mut Cursor<'a, '_> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Node<'a>, D::Error> {
        self.skip_punctuation();
        let start = self.at;
        if let Err(refusal) = self.budget.spend(1, start) {
            return Err(self.refuse(refusal));
        }
        let value = parser.deserialize_any(&mut *self)?;
        Ok(Node { value, span: self.origin.slice(start, self.at.min(self.text.len())) })
    }
}

impl<'a> Visitor<'a> for &mut Cursor<'a, '_> {
    type Value = Value<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        self.at += "null".len();
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Value<'a>, E> {
        self.word()
    }

    fn visit_i64<E>(self, _: i64) -> Result<Value<'a>, E> {
        self.word()
    }

    fn visit_u64<E>(self, _: u64) -> Result<Value<'a>, E> {
        self.word()
    }

    fn visit_f64<E>(self, _: f64) -> Result<Value<'a>, E> {
        self.word()
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        self.at += text.len() + 2;
        Ok(Value::Quoted(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, unescaped: &str) -> Result<Value<'a>, E> {
        self.at += 1;
        loop {
            self.skip(|byte| byte != b'"' && byte != b'\\');
            if self.text.as_bytes().get(self.at) != Some(&b'\\') {
                break;
            }
            self.at += 2;
        }
        self.at += 1;
        Ok(Value::Quoted(Cow::Owned(unescaped.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Value<'a>, A::Error> {
        self.open()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(&mut *self)? {
            items.push(item);
        }
        self.close();
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Value<'a>, A::Error> {
        self.open()?;
        let mut entries = Vec::new();
        while let Some(name) = map.next_key_seed(&mut *self)? {
            let Value::Quoted(key) = name.value else { return Err(A::Error::custom("a key must be a string")) };
            entries.push(Entry { key, key_span: name.span, node: map.next_value_seed(&mut *self)? });
        }
        self.close();
        Ok(Value::Map(entries))
    }
}
