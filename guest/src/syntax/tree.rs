//! The tree that every format is read into.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value as Json;

/// A range of bytes in the input. All files share one numbering; see [`super::Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of a value that is in no file: a default, or part of the request.
    pub const NONE: Span = Span { start: 0, end: 0 };
    /// The place of a value that `set` gave. A finding about it gets no location, not even that of its parent.
    pub const SET: Span = Span { start: 0, end: 1 };

    pub fn is_none(self) -> bool {
        self.start == 0
    }

    pub fn or(self, other: Span) -> Span {
        if self.is_none() { other } else { self }
    }

    /// The part between two offsets from the start.
    #[inline(always)]
    pub fn slice(self, start: usize, end: usize) -> Span {
        if self.is_none() { self } else { Span { start: self.start + start as u32, end: self.start + end as u32 } }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node<'a> {
    pub value: Value<'a>,
    pub span: Span,
}

/// Scalars stay text until a field's type says what they are, so `"6443"` is a port and `1.30` a version.
#[derive(Clone, Debug, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    /// Written without quotes: perhaps a number or a boolean.
    Plain(Cow<'a, str>),
    Quoted(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Vec<Entry<'a>>),
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub node: Node<'a>,
}

static NULL: Node<'static> = Node { value: Value::Null, span: Span::NONE };

/// `str::trim`, with a shortcut for text that starts and ends with visible ASCII.
#[inline(always)]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

impl<'a> Node<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>, span: Span) -> Self {
        Self { value: Value::Quoted(text.into()), span }
    }

    pub fn list(items: impl IntoIterator<Item = Node<'a>>, span: Span) -> Self {
        Self { value: Value::List(items.into_iter().collect()), span }
    }

    /// A mapping of those fields that are not blank.
    pub fn map(fields: impl IntoIterator<Item = (&'a str, Node<'a>)>, span: Span) -> Self {
        let stated = fields.into_iter().filter(|(_, node)| !node.is_blank());
        let entries = stated.map(|(key, node)| Entry { key: key.into(), key_span: node.span, node });
        Self { value: Value::Map(entries.collect()), span }
    }

    /// Null, or text with nothing in it: both stand for a value that was left out.
    #[inline]
    pub fn is_blank(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Plain(text) | Value::Quoted(text) => trim(text).is_empty(),
            Value::List(_) | Value::Map(_) => false,
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// A scalar's text, exactly.
    pub fn raw(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// A scalar's text without stray spaces, unless it is blank.
    pub fn str(&self) -> Option<&str> {
        self.raw().map(trim).filter(|text| !text.is_empty())
    }

    pub fn is(&self, word: &str) -> bool {
        self.str().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub fn is_true(&self) -> bool {
        self.str().and_then(crate::spelling::boolean) == Some(true)
    }

    /// A scalar read as a checked value, if it is one.
    pub fn parsed<T: crate::values::Scalar>(&self) -> Option<T> {
        T::parse(self.str()?)
    }

    /// A list's items; none for any other value.
    pub fn items(&self) -> &[Node<'a>] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// A list's items, or a lone value as a list of one.
    pub fn one_or_more(&self) -> &[Node<'a>] {
        if self.is_list() || self.is_blank() { self.items() } else { std::slice::from_ref(self) }
    }

    /// A mapping's entries; none for any other value.
    pub fn entries(&self) -> &[Entry<'a>] {
        // Every walk of a tree comes by here, and many allocate nothing.
        #[cfg(target_family = "wasm")]
        fairlead_allocator::count_work(1);
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The value under the first of the `paths` that has one, or null.
    pub fn first_of(&self, paths: &[&str]) -> &Node<'a> {
        paths.iter().fold(&NULL, |found: &Node, keys| found.or(self.at(keys)))
    }

    /// A field's value, or null.
    pub fn get(&self, key: &str) -> &Node<'a> {
        self.entry(key).map_or(&NULL, |entry| &entry.node)
    }

    /// The value under keys joined by dots, or null.
    pub fn at(&self, keys: &str) -> &Node<'a> {
        keys.split('.').fold(self, |node, key| node.get(key))
    }

    pub fn or<'n>(&'n self, other: &'n Node<'a>) -> &'n Node<'a> {
        if self.is_blank() { other } else { self }
    }

    /// Removes a field and returns its value, or null.
    pub fn take(&mut self, key: &str) -> Node<'a> {
        let Value::Map(entries) = &mut self.value else { return Node::default() };
        entries.iter().position(|entry| entry.key == key).map(|at| entries.remove(at).node).unwrap_or_default()
    }

    /// A field to write to. A value that is not a mapping becomes one.
    pub fn field_mut(&mut self, key: impl Into<Cow<'a, str>>) -> &mut Node<'a> {
        if !self.is_map() {
            self.value = Value::Map(Vec::new());
        }
        let Value::Map(entries) = &mut self.value else { unreachable!("made a mapping above") };
        let key = key.into();
        let at = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            entries.push(Entry { key, key_span: Span::NONE, node: Node::default() });
            entries.len() - 1
        });
        &mut entries[at].node
    }

    /// Sets the field under keys joined by dots, if it is left out. A malformed value on the way stays, to be reported.
    pub fn fill(&mut self, keys: &str, value: Node<'a>) {
        let (key, rest) = keys.split_once('.').unwrap_or((keys, ""));
        if keys.is_empty() && self.is_blank() {
            *self = value;
        } else if !keys.is_empty() && !value.is_blank() && (self.is_map() || self.is_blank()) {
            self.field_mut(key.to_owned()).fill(rest, value);
        }
    }

    /// Every entry, at any depth, whose key its mapping already has.
    pub fn repeated_keys<'n>(&'n self, found: &mut Vec<&'n Entry<'a>>) {
        const FASTER_TO_SCAN: usize = 16;
        let entries = self.entries();
        if entries.len() <= FASTER_TO_SCAN {
            for (at, entry) in entries.iter().enumerate() {
                if entries[..at].iter().any(|earlier| earlier.key == entry.key) {
                    found.push(entry);
                }
            }
        } else {
            let mut seen = HashSet::new();
            found.extend(entries.iter().filter(|entry| !seen.insert(&entry.key)));
        }
        for item in self.items().iter().filter(|item| item.raw().is_none()) {
            item.repeated_keys(found);
        }
        for entry in entries.iter().filter(|entry| entry.node.raw().is_none()) {
            entry.node.repeated_keys(found);
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "nothing",
            Value::Plain(_) | Value::Quoted(_) => "a single value",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    /// The value as JSON. Plain text is a number or a boolean only if that loses nothing.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Plain(text) => match &**text {
                "true" => true.into(),
                "false" => false.into(),
                text => match text.parse::<serde_json::Number>() {
                    Ok(number) if number.to_string() == text => number.into(),
                    _ => text.into(),
                },
            },
            Value::Quoted(text) => Json::from(&**text),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries.iter().map(|entry| (&*entry.key, entry.node.to_json())).collect(),
        }
    }
}
