//! JSON to a tree. serde_json does not report where a value is, so it is used only for numbers and escaped strings.

use std::borrow::Cow;

use super::{Budget, Entry, Node, Span, SyntaxError, Value};
use crate::limits;

/// Reads one value after another, as tools print the pages of a list.
pub fn parse<'a>(text: &'a str, origin: Span, budget: &mut Budget) -> Result<Vec<Node<'a>>, SyntaxError> {
    let mut parser = Parser { text, origin, at: 0, budget };
    let mut values = Vec::new();
    while parser.next_byte().is_some() {
        values.push(parser.node(0).map_err(|error| *error)?);
    }
    Ok(values)
}

struct Parser<'a, 'b> {
    text: &'a str,
    origin: Span,
    at: usize,
    budget: &'b mut Budget,
}

type Parsed<T> = Result<T, Box<SyntaxError>>;

impl<'a> Parser<'a, '_> {
    /// Skips white space, and stays before the byte that it gives.
    #[inline(always)]
    fn next_byte(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn takes(&mut self, byte: u8) -> bool {
        let is_next = self.next_byte() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<SyntaxError> {
        let ending = if self.at < self.text.len() { "" } else { ", but the text ends" };
        SyntaxError::new(self.at, format!("not valid JSON: expected {what}{ending}")).into()
    }

    /// Inlined, so that a string, which most values are, costs no call and no copy.
    #[inline(always)]
    fn node(&mut self, depth: usize) -> Parsed<Node<'a>> {
        let (first, start) = (self.next_byte(), self.at);
        self.budget.spend(1, start)?;
        let value = if first == Some(b'"') { Value::Quoted(self.string()?) } else { self.unquoted(first, depth)? };
        Ok(Node { value, span: self.origin.slice(start, self.at) })
    }

    #[inline(never)]
    fn unquoted(&mut self, first: Option<u8>, depth: usize) -> Parsed<Value<'a>> {
        match first {
            Some(b'[' | b'{') if depth == limits::DEPTH => Err(SyntaxError::too_deep(self.at).into()),
            Some(b'[') => self.list(depth + 1),
            Some(b'{') => self.map(depth + 1),
            _ => self.word(),
        }
    }

    fn list(&mut self, depth: usize) -> Parsed<Value<'a>> {
        self.at += 1;
        // Most lists are a host's one role.
        let mut items = Vec::with_capacity(1);
        while !self.takes(b']') {
            if !items.is_empty() && !self.takes(b',') {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(self.node(depth)?);
        }
        Ok(Value::List(items))
    }

    fn map(&mut self, depth: usize) -> Parsed<Value<'a>> {
        self.at += 1;
        let mut entries = Vec::with_capacity(3);
        while !self.takes(b'}') {
            if !entries.is_empty() && !self.takes(b',') {
                return Err(self.expected("`,` or `}`"));
            }
            if self.next_byte() != Some(b'"') {
                return Err(self.expected("a key in double quotes"));
            }
            let start = self.at;
            self.budget.spend(1, start)?;
            let (key, key_span) = (self.string()?, self.origin.slice(start, self.at));
            if !self.takes(b':') {
                return Err(self.expected("`:`"));
            }
            entries.push(Entry { key, key_span, node: self.node(depth)? });
        }
        Ok(Value::Map(entries))
    }

    #[inline(always)]
    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let end = start + plain_length(&bytes[start..]);
        match self.text.get(start..end) {
            Some(plain) if bytes.get(end) == Some(&b'"') => {
                self.at = end + 1;
                Ok(Cow::Borrowed(plain))
            }
            _ => self.escaped_string().map(Cow::Owned),
        }
    }

    fn escaped_string(&mut self) -> Parsed<String> {
        let mut strings = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter();
        let string = strings.next().expect("a quote is next").map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let offset = self.at + if error.line() == 1 { error.column().saturating_sub(1) } else { 0 };
            SyntaxError::new(self.text.floor_char_boundary(offset), format!("not valid JSON: {cause}"))
        })?;
        self.at += strings.byte_offset();
        Ok(string)
    }

    fn word(&mut self) -> Parsed<Value<'a>> {
        let rest = &self.text[self.at..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        let value = match &rest[..length] {
            "null" => Value::Null,
            word if word == "true" || word == "false" || word.parse::<serde_json::Number>().is_ok() => {
                Value::Plain(Cow::Borrowed(word))
            }
            _ => return Err(self.expected("a value")),
        };
        self.at += length;
        Ok(value)
    }
}

/// How many bytes come before a quote, a backslash or a control character.
///
/// It tests eight bytes at once. With a plain loop, parsing was 18% of a `check` of 5,000 hosts, and with this it is 13%.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 255;
    // Sets the high bit of the first byte that is below `bound`, and of none before it.
    let below = |word: u64, bound: u8| word.wrapping_sub(EACH * u64::from(bound)) & !word & (EACH << 7);
    let mut at = 0;
    while let Some(&eight) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(eight);
        let [quotes, backslashes] = [word ^ (EACH * u64::from(b'"')), word ^ (EACH * u64::from(b'\\'))];
        let found = below(quotes, 1) | below(backslashes, 1) | below(word, b' ');
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

#[cfg(test)]
mod tests {
    use serde_json::Value as Json;

    use crate::syntax::parse_json;

    #[test]
    fn agrees_with_serde_json_on_every_small_change_to_a_text() {
        let sample = r#"{"a": [1, -2.5, true, null, {}], "\u00e9\n": "é\"", "c": [], "a longer key, naïvely": "0123456789abcdefg"}"#;
        let mut accepted = 0;
        for (at, old) in sample.char_indices() {
            for new in ["", ",", ":", "\"", "\\", "[", "]", "{", "}", "0", "x", "\n", "\u{a0}", "\\ud800"] {
                for rest in [at, at + old.len_utf8()] {
                    let text = [&sample[..at], new, &sample[rest..]].concat();
                    let ours = parse_json(&text).ok().map(|node| node.to_json());
                    let theirs = serde_json::from_str::<Json>(&text).ok();
                    // A number keeps its spelling here, and becomes text if JSON would spell it otherwise.
                    assert!(ours == theirs || (new == "0" && ours.is_some() && theirs.is_some()), "{text}");
                    accepted += usize::from(ours.is_some());
                }
            }
        }
        assert!(accepted > 100);
    }
}
