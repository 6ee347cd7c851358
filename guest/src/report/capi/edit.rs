//! Edits one object in the text of a YAML or JSON file, and leaves every other byte as it is.
//!
//! After each edit the text is read again, and must hold just what was meant.

use std::ops::Range;

use serde_json::{Value as Json, json};

use crate::observe::pod::ORIGIN;
use crate::read::cluster_api::template::{self, has_variable};
use crate::syntax::{Budget, Node, Span, Value};
use crate::yaml_text;

/// An item of the list that an edit is to leave.
pub enum Item {
    /// The old list's, at this index.
    Kept(usize),
    New(Json),
}

/// The text is written in a way that does not allow the edit.
pub struct Refused;

pub struct File {
    pub text: String,
    documents: Vec<Node<'static>>,
}

type Splice = (Range<usize>, String);

impl File {
    pub fn new(text: &str) -> Result<Self, Refused> {
        // An edit at the end needs a line to start on.
        let text = if text.ends_with('\n') { text.into() } else { format!("{text}{}", line_end(text)) };
        let documents = template::parse(&text, ORIGIN, &mut Budget::default()).map_err(|_| Refused)?;
        Ok(Self { text, documents })
    }

    /// The object with the kind, name and namespace of `like`, and the way to it in [`Self::to_json`].
    fn find(&self, like: &Node) -> Result<(&Node<'static>, String), Refused> {
        let is_it = |it: &Node| {
            ["kind", "metadata.name", "metadata.namespace"].iter().all(|at| it.at(at).str() == like.at(at).str())
        };
        let found = self.documents.iter().enumerate().find_map(|(at, document)| {
            let listed = document.get("items").items().iter().enumerate().find(|(_, item)| is_it(item));
            let listed = listed.map(|(index, item)| (item, format!("/{at}/items/{index}")));
            is_it(document).then(|| (document, format!("/{at}"))).or(listed)
        });
        found.ok_or(Refused)
    }

    fn to_json(&self) -> Json {
        self.documents.iter().map(Node::to_json).collect()
    }

    /// Makes the list under `keys` hold these items. One that is left empty goes.
    pub fn set_list(&mut self, object: &Node, keys: &[&str], items: Vec<Item>) -> Result<(), Refused> {
        let (root, _) = self.find(object)?;
        let list = keys.iter().fold(root, |node, key| node.get(key));
        let value = |item: &Item| match item {
            Item::Kept(at) => list.items()[*at].to_json(),
            Item::New(value) => value.clone(),
        };
        let wanted: Vec<_> = items.iter().map(value).collect();
        if wanted.iter().cloned().eq(list.items().iter().map(Node::to_json)) {
            return Ok(());
        } else if wanted.is_empty() || list.items().is_empty() {
            return self.set(object, keys, (!wanted.is_empty()).then(|| wanted.into()));
        }
        let parent = keys[..keys.len() - 1].iter().fold(root, |node, key| node.get(key));
        let key = offset(parent.entry(keys[keys.len() - 1]).ok_or(Refused)?.key_span).start;
        let layout = Layout(&self.text);
        let splice = if layout.is_flow(list) {
            layout.flow_list(list, (!layout.is_flow(parent)).then_some(key), &items)
        } else {
            layout.block_list(list, key, &items).ok_or(Refused)?
        };
        self.apply(splice, object, keys, Some(wanted.into()))
    }

    /// Sets the field under `keys`, or removes it with the parents that it leaves empty.
    pub fn set(&mut self, object: &Node, keys: &[&str], value: Option<Json>) -> Result<(), Refused> {
        let (root, _) = self.find(object)?;
        let at = |depth: usize| keys[..depth].iter().fold(root, |node, key| node.get(key));
        let old = at(keys.len() - 1).entry(keys[keys.len() - 1]);
        if old.map(|entry| entry.node.to_json()) == value {
            return Ok(());
        }
        let fewest = if value.is_some() { 1 } else { 2 };
        let depth = (0..keys.len()).rfind(|depth| at(*depth).entries().len() >= fewest).ok_or(Refused)?;
        // Only a mapping, or nothing, can get a field.
        if depth + 1 < keys.len() && !at(depth + 1).is_map() && !at(depth + 1).is_blank() {
            return Err(Refused);
        }
        let value = value.map(|value| keys[depth + 1..].iter().rfold(value, |inner, key| json!({*key: inner})));
        let splice = Layout(&self.text).entry(at(depth), keys[depth], value.as_ref());
        self.apply(splice, object, &keys[..=depth], value)
    }

    /// Adds an object at the end.
    pub fn append(&mut self, object: &Json) {
        let is_json = self.text.trim_start().starts_with('{') && crate::syntax::parse_json(&self.text).is_ok();
        let added = if is_json { format!("{object:#}\n") } else { format!("---\n{}", yaml_text::document(object)) };
        self.text += &added.replace('\n', line_end(&self.text));
    }

    /// Takes an object out, if it is a document of its own in YAML.
    pub fn remove(&mut self, object: &Node) -> Result<(), Refused> {
        let (root, pointer) = self.find(object)?;
        let (Ok(at), place) = (pointer[1..].parse::<usize>(), offset(root.span).start) else { return Ok(()) };
        if Layout(&self.text).is_flow(root) {
            return Ok(());
        }
        let start = self.text[..place].rfind("\n---").map_or(0, |end| end + 1);
        let end = self.text[place..].find("\n---").map_or(self.text.len() - 1, |end| place + end);
        let mut wanted = self.to_json();
        wanted.as_array_mut().map(|documents| documents.remove(at));
        self.replace((start..end + 1, String::new()), &wanted)
    }

    fn apply(&mut self, splice: Splice, object: &Node, keys: &[&str], value: Option<Json>) -> Result<(), Refused> {
        let (mut wanted, (last, parents)) = (self.to_json(), keys.split_last().ok_or(Refused)?);
        let root = wanted.pointer_mut(&self.find(object)?.1);
        let parent =
            parents.iter().fold(root, |node, key| node?.get_mut(key)).and_then(Json::as_object_mut).ok_or(Refused)?;
        match value {
            Some(value) => parent.insert((*last).into(), value),
            None => parent.shift_remove(*last),
        };
        self.replace(splice, &wanted)
    }

    fn replace(&mut self, (range, new): Splice, wanted: &Json) -> Result<(), Refused> {
        let (before, after) = self.text.get(..range.start).zip(self.text.get(range.end..)).ok_or(Refused)?;
        let new = new.replace("\r\n", "\n").replace('\n', line_end(&self.text));
        *self = Self::new(&format!("{before}{new}{after}")).ok().filter(|it| it.to_json() == *wanted).ok_or(Refused)?;
        Ok(())
    }
}

fn line_end(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}

fn offset(span: Span) -> Range<usize> {
    span.start.saturating_sub(ORIGIN.start) as usize..span.end.saturating_sub(ORIGIN.start) as usize
}

fn indented(text: &str, indent: usize) -> String {
    text.lines().map(|line| format!("{:1$}{line}\n", "", if line.is_empty() { 0 } else { indent })).collect()
}

/// A list's item in block style. As a field's value, it gets the same style as any other.
fn block_item(value: &Json, indent: usize) -> String {
    let text = yaml_text::document(value);
    let lines = if value.is_object() { indented(&text, 2) } else { format!("  {}\n", yaml_text::flow(value)) };
    indented(&format!("-{}", &lines[1..]), indent)
}

/// Finds lines and columns in the text.
struct Layout<'t>(&'t str);

impl Layout<'_> {
    fn written(&self, range: Range<usize>) -> &str {
        self.0.get(range).unwrap_or_default()
    }

    fn is_flow(&self, node: &Node) -> bool {
        // A block list's span may start at its first item.
        self.written(offset(node.span).start..self.0.len()).starts_with(if node.is_list() { '[' } else { '{' })
    }

    fn line_start(&self, at: usize) -> usize {
        self.written(0..at).rfind('\n').map_or(0, |end| end + 1)
    }

    /// The lines after the one at an offset, each with its start and its indentation, unless it says nothing.
    fn lines_after(&self, at: usize) -> impl Iterator<Item = (usize, usize, &str)> {
        let lines = self.written(at..self.0.len()).split_inclusive('\n');
        let placed = lines.scan(at, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
        let measured =
            placed.skip(1).map(|(start, line)| (start, line.len() - line.trim_start_matches(' ').len(), line));
        measured.filter(|(.., line)| !line.trim().is_empty())
    }

    /// The end of the lines that belong to the key or the dash at an offset. A comment after them is the next one's.
    fn block_end(&self, at: usize) -> usize {
        let (column, is_key) = (at - self.line_start(at), !is_dash(self.written(at..self.0.len())));
        let mut end = self.written(at..self.0.len()).find('\n').map_or(self.0.len(), |end| at + end + 1);
        for (start, indent, line) in self.lines_after(at) {
            if indent > column || (is_key && indent == column && is_dash(&line[indent..])) {
                end = start + line.len();
            } else if !line[indent..].starts_with(['#', '$']) {
                break;
            }
        }
        // Such a text keeps the blank lines at its end.
        if self.written(at..end).contains("|+") {
            let rest = self.written(end..self.0.len()).split_inclusive('\n');
            end += rest.take_while(|line| line.trim().is_empty()).map(str::len).sum::<usize>();
        }
        end
    }

    fn block_list(&self, list: &Node, key: usize, items: &[Item]) -> Option<Splice> {
        let end = self.block_end(key);
        let lines = self.lines_after(key).take_while(|(start, ..)| *start < end);
        let mut dashes: Vec<_> = lines.filter(|(_, indent, line)| is_dash(&line[*indent..])).collect();
        let column = dashes.first()?.1;
        dashes.retain(|(_, indent, _)| *indent == column);
        let old: Vec<_> = dashes.iter().map(|(start, ..)| *start..self.block_end(start + column)).collect();
        if old.len() != list.items().len() {
            return None;
        }
        // What stands between the items stays, whichever of them go.
        let between = |at: usize| self.written(old[at].end..old.get(at + 1).map_or(end, |next| next.start));
        let (mut text, mut passed) = (String::new(), 0);
        for item in items {
            match item {
                Item::Kept(at) => {
                    text.extend((passed..*at).map(between));
                    text += self.written(old[*at].clone());
                    passed = *at;
                }
                Item::New(value) => text += &block_item(value, column),
            }
        }
        text.extend((passed..old.len()).map(between));
        Some((old[0].start..end, text))
    }

    /// `key` is the offset of the list's key, if that is in a block mapping.
    fn flow_list(&self, list: &Node, key: Option<usize>, items: &[Item]) -> Splice {
        let old: Vec<_> = list.items().iter().map(|item| offset(item.span)).collect();
        let whole = offset(list.span);
        // It may stand for several items, or for none.
        let is_open = |item: &Node| matches!(&item.value, Value::Plain(text) if has_variable(text));
        let is_long =
            |item: &Item| matches!(item, Item::New(value) if value.as_str().is_none_or(|it| it.contains(' ')));
        let may_unfold = !self.written(whole.clone()).contains('\n') && !list.items().iter().any(is_open);
        if let Some(key) = key.filter(|_| may_unfold && items.iter().any(is_long)) {
            let (column, end) = (key - self.line_start(key) + 2, self.block_end(key));
            let lines = items.iter().map(|item| match item {
                Item::Kept(at) => format!("{:column$}- {}\n", "", self.written(old[*at].clone())),
                Item::New(value) => block_item(value, column),
            });
            let start = self.written(0..whole.start).trim_end_matches(' ').len();
            return (start..end, self.written(whole.end..end).to_owned() + &lines.collect::<String>());
        }
        let mut items: Vec<_> = items.iter().collect();
        let last = old.len() - 1;
        let open_end =
            items.iter().position(|it| matches!(it, Item::Kept(at) if *at == last && is_open(&list.items()[last])));
        if let Some(at) = open_end {
            items[at..].rotate_left(1);
        }
        let mut text = String::new();
        for item in items {
            let (comma, piece) = match item {
                Item::Kept(at @ 1..) => {
                    (self.written(old[at - 1].end..old[*at].start), self.written(old[*at].clone()).into())
                }
                Item::Kept(_) => (", ", self.written(old[0].clone()).into()),
                Item::New(value) => (", ", value.to_string()),
            };
            text = if text.is_empty() { piece } else { text + comma + &piece };
        }
        (old[0].start..old[last].end, text)
    }

    /// Sets or removes a field of a mapping that has fields.
    fn entry(&self, map: &Node, key: &str, value: Option<&Json>) -> Splice {
        let place = |at: usize| offset(map.entries()[at].key_span).start..offset(map.entries()[at].node.span).end;
        let found = map.entries().iter().position(|entry| entry.key == key);
        // A merge key brings fields that are written elsewhere.
        let last = (0..map.entries().len()).max_by_key(|at| place(*at).start).unwrap_or_default();
        if self.is_flow(map) {
            let new = value.map(|value| format!("{}: {value}", json!(key))).unwrap_or_default();
            return match (found, value) {
                (None, _) => (place(last).end..place(last).end, format!(", {new}")),
                (Some(at), Some(_)) => (place(at), new),
                (Some(0), None) => (place(0).start..place(1).start, new),
                (Some(at), None) => (place(at - 1).end..place(at).end, new),
            };
        }
        let start = place(found.unwrap_or(last)).start;
        let (line, end) = (self.line_start(start), self.block_end(start));
        let new = value.map(|value| indented(&yaml_text::document(&json!({key: value})), start - line));
        match (found, new) {
            (None, new) => (end..end, new.unwrap_or_default()),
            (Some(_), Some(new)) => (start..end, new.trim_start().into()),
            (Some(_), None) => (line..end, String::new()),
        }
    }
}

fn is_dash(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_whitespace))
}
