//! YAML to trees, with aliases and merge keys expanded.

use std::collections::{HashMap, HashSet};

use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle, ScanError};

use super::{Budget, Entry, Node, Span, SyntaxError, Value};
use crate::limits;

pub fn parse<'a>(text: &'a str, origin: Span, budget: &mut Budget) -> Result<Vec<Node<'a>>, SyntaxError> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let copies_left = limits::ALIASED_VALUES + text.len();
    let mut builder = Builder { open: Vec::new(), documents: Vec::new(), anchors: HashMap::new(), copies_left, budget };

    for event in Parser::new_from_str_with_options(text, options) {
        let (event, place) = event.map_err(|error| syntax_error(text, &error))?;
        let (start, end) = (offset(text, &place.start), offset(text, &place.end));
        let span = origin.slice(start, end);
        match event {
            // YAML would take the key for an anchor, and so make its value, which may be a password, a key or a name.
            Event::Scalar { anchor_id: 1.., .. }
                if text[..start].trim_end_matches(' ').ends_with(':') && start < end =>
            {
                return Err(SyntaxError::yaml(start, "the key before this starts with `&`, which makes it an anchor"));
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let value = match &*value {
                    _ if !matches!(style, ScalarStyle::Plain { .. }) || tag.is_some() => Value::Quoted(value),
                    "" | "~" | "null" | "Null" | "NULL" => Value::Null,
                    _ => Value::Plain(value),
                };
                builder.add(Node { value, span }, anchor_id, start)?;
            }
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, start)?,
            Event::SequenceStart { anchor_id, .. } => builder.begin(Value::List(Vec::new()), span, anchor_id, start)?,
            Event::MappingStart { anchor_id, .. } => builder.begin(Value::Map(Vec::new()), span, anchor_id, start)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end(span)?,
            _ => {}
        }
    }
    Ok(builder.documents)
}

fn offset(text: &str, marker: &Marker) -> usize {
    text.floor_char_boundary(marker.byte_offset().unwrap_or(marker.index()))
}

fn syntax_error(text: &str, error: &ScanError) -> SyntaxError {
    let offset = offset(text, error.marker());
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => SyntaxError::too_deep(offset),
        _ => SyntaxError::yaml(offset, error.info()),
    }
}

/// A list or a mapping whose end is still to come.
struct Open<'a> {
    node: Node<'a>,
    key: Option<Node<'a>>,
    anchor: usize,
    offset: usize,
}

struct Builder<'a, 'b> {
    open: Vec<Open<'a>>,
    documents: Vec<Node<'a>>,
    anchors: HashMap<usize, Node<'a>>,
    copies_left: usize,
    budget: &'b mut Budget,
}

impl<'a> Builder<'a, '_> {
    fn begin(&mut self, value: Value<'a>, span: Span, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        if self.open.len() == limits::DEPTH {
            return Err(SyntaxError::too_deep(offset));
        }
        self.open.push(Open { node: Node { value, span }, key: None, anchor, offset });
        Ok(())
    }

    fn end(&mut self, span: Span) -> Result<(), SyntaxError> {
        let Some(Open { mut node, anchor, offset, .. }) = self.open.pop() else { return Ok(()) };
        node.span.end = node.span.end.max(span.end);
        if let Value::Map(entries) = &mut node.value {
            expand_merge_keys(entries, offset)?;
        }
        self.add(node, anchor, offset)
    }

    fn alias(&mut self, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        let Some(size) = self.anchors.get(&anchor).map(Size::of) else {
            return Err(SyntaxError::yaml(offset, "an alias stands inside the value that it names"));
        };
        if self.open.len() + size.depth > limits::DEPTH {
            return Err(SyntaxError::too_deep(offset));
        }
        self.pay_for_copy(size, offset)?;
        self.add(self.anchors[&anchor].clone(), 0, offset)
    }

    fn pay_for_copy(&mut self, size: Size, offset: usize) -> Result<(), SyntaxError> {
        let exhausted = || SyntaxError::limit(offset, "aliases expand this file to far more than its own size");
        self.copies_left = self.copies_left.checked_sub(size.values).ok_or_else(exhausted)?;
        self.budget.spend(size.values, offset)
    }

    fn add(&mut self, node: Node<'a>, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        // The parser is slow for the little that it allocates.
        #[cfg(target_family = "wasm")]
        fairlead_allocator::count_work(8);
        self.budget.spend(1, offset)?;
        if anchor != 0 {
            self.pay_for_copy(Size::of(&node), offset)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            None if node.is_blank() => {}
            None => self.documents.push(node),
            Some(Open { node: Node { value: Value::List(items), .. }, .. }) => items.push(node),
            Some(Open { node: Node { value: Value::Map(entries), .. }, key: pending, .. }) => match pending.take() {
                None if node.is_map() || node.is_list() => {
                    let message = "a key here is a list or a mapping; if this is a `{{ template }}`, put it in quotes";
                    return Err(SyntaxError::new(offset, message));
                }
                None => *pending = Some(node),
                Some(Node { value: Value::Plain(key) | Value::Quoted(key), span }) => {
                    entries.push(Entry { key, key_span: span, node });
                }
                Some(Node { span, .. }) => entries.push(Entry { key: "null".into(), key_span: span, node }),
            },
            Some(_) => unreachable!("only lists and mappings are opened"),
        }
        Ok(())
    }
}

/// A mapping's own keys win over merged ones, and earlier merged ones over later.
fn expand_merge_keys(entries: &mut Vec<Entry<'_>>, offset: usize) -> Result<(), SyntaxError> {
    if !entries.iter().any(|entry| entry.key == "<<") {
        return Ok(());
    }
    let merges: Vec<_> = entries.extract_if(.., |entry| entry.key == "<<").collect();
    let mut seen: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
    for merged in merges.iter().flat_map(|merge| merge.node.one_or_more()) {
        if !merged.is_map() {
            return Err(SyntaxError::yaml(offset, "`<<` takes a mapping or a list of mappings"));
        }
        entries.extend(merged.entries().iter().filter(|entry| seen.insert(entry.key.clone())).cloned());
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Size {
    /// A long text counts as many values.
    values: usize,
    depth: usize,
}

impl Size {
    fn of(node: &Node) -> Size {
        const BYTES_PER_VALUE: usize = 32;
        let mut size = Size { values: 1 + node.raw().map_or(0, str::len) / BYTES_PER_VALUE, depth: 0 };
        let values = node.items().iter().map(|item| (0, item));
        for (key_bytes, child) in values.chain(node.entries().iter().map(|entry| (entry.key.len(), &entry.node))) {
            let child = Size::of(child);
            size.values += child.values + key_bytes / BYTES_PER_VALUE;
            size.depth = size.depth.max(child.depth + 1);
        }
        size
    }
}
