//! YAML that clusterctl has yet to fill in. A `${VARIABLE}` may stand where YAML allows no brace, or hold quotes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::read::running::next_variable;
use crate::syntax::{self, Budget, Cause, Entry, Node, Span, SyntaxError, Value};

/// Characters for private use. Each stands for one variable while the text is parsed.
const MARKS: Range<u32> = 0xE000..0xF900;
const MARK_BYTES: usize = 3;

/// As [`syntax::parse`]. Each variable is part of a scalar, as it was written.
pub fn parse(text: &str, origin: Span, budget: &mut Budget) -> Result<Vec<Node<'static>>, SyntaxError> {
    let mut attempt = |hides_lines| {
        let (masked, variables) = mask(text, hides_lines);
        let documents = syntax::parse(&masked, origin, budget)?;
        let restore = Restore { text, origin, variables };
        Ok(documents.into_iter().map(|document| restore.node(document)).collect())
    };
    // A variable that has a line to itself is either a value, or stands for any number of lines.
    attempt(false)
        .or_else(|error: SyntaxError| if error.cause == Cause::OverLimit { Err(error) } else { attempt(true) })
}

/// Whether clusterctl puts something into this text.
pub fn has_variable(text: &str) -> bool {
    text.split("$$").any(|part| part.split_once("${").is_some_and(|(_, rest)| rest.contains('}')))
}

/// Every byte outside the variables keeps its place.
fn mask(text: &str, hides_lines: bool) -> (String, HashMap<char, &str>) {
    let mut free_marks = MARKS.filter_map(char::from_u32);
    let taken: HashSet<_> = text.chars().filter(|it| MARKS.contains(&u32::from(*it))).collect();
    let (mut masked, mut marks) = (String::with_capacity(text.len()), HashMap::new());
    // JSON has braces of its own, and no place for a bare variable.
    let has_expressions = !text.trim_start().starts_with('{');
    for line in text.split_inclusive('\n') {
        let mut rest = line;
        while let Some(found) = next_variable(rest) {
            let variable = &rest[found.clone()];
            masked += &rest[..found.start];
            let is_masked = variable.starts_with('$')
                || (has_expressions && is_bare(&line[..line.len() - rest.len() + found.start]));
            if hides_lines && variable == line.trim() {
                masked.extend(std::iter::repeat_n(' ', variable.len()));
            } else if let Some(mark) = is_masked
                .then(|| marks.get(variable).copied().or_else(|| free_marks.find(|it| !taken.contains(it))))
                .flatten()
            {
                marks.insert(variable, mark);
                masked.push(mark);
                masked.extend(std::iter::repeat_n('_', variable.len() - MARK_BYTES));
            } else {
                masked += variable;
            }
            rest = &rest[found.end..];
        }
        masked += rest;
    }
    (masked, marks.into_iter().map(|(variable, mark)| (mark, variable)).collect())
}

/// Whether what follows this start of a line is a value without quotes, as cloud-init's `{{ x }}` may be in a file.
fn is_bare(before: &str) -> bool {
    const LONGEST_KEY: usize = 400;
    before.len() < LONGEST_KEY && before.trim_end().ends_with(':') && !before.contains(['"', '\''])
}

struct Restore<'t> {
    text: &'t str,
    origin: Span,
    variables: HashMap<char, &'t str>,
}

impl Restore<'_> {
    fn node(&self, Node { value, span }: Node) -> Node<'static> {
        let entry = |Entry { key, key_span, node }: Entry| Entry {
            key: self.scalar(&key, key_span).into(),
            key_span,
            node: self.node(node),
        };
        let value = match value {
            Value::Null => Value::Null,
            Value::Plain(text) => Value::Plain(self.scalar(&text, span).into()),
            Value::Quoted(text) => Value::Quoted(self.scalar(&text, span).into()),
            Value::List(items) => Value::List(items.into_iter().map(|item| self.node(item)).collect()),
            Value::Map(entries) => Value::Map(entries.into_iter().map(entry).collect()),
        };
        Node { value, span }
    }

    fn scalar(&self, masked: &str, span: Span) -> String {
        let written = self.text.get(span.start.saturating_sub(self.origin.start) as usize..).unwrap_or_default();
        let (mut text, mut letters) = (String::with_capacity(masked.len()), masked.chars());
        while let Some(letter) = letters.next() {
            let Some(variable) = self.variables.get(&letter) else {
                text.push(letter);
                continue;
            };
            text += &if written.starts_with('"') { variable.replace("\\\"", "\"") } else { (*variable).into() };
            letters.by_ref().take(variable.len() - MARK_BYTES).for_each(drop);
        }
        text
    }
}
