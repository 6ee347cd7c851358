//! Ansible's INI inventories.

use super::{Budget, Entry, Node, Source, Span, SyntaxError, Value};
use crate::secrets::is_password_word;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Hosts,
    Children,
    Variables,
}

#[derive(Clone)]
pub struct Section<'a> {
    pub group: Node<'a>,
    pub kind: Kind,
    /// Host patterns with their variables, child groups, or variables.
    pub entries: Vec<Entry<'a>>,
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// The group and the suffix of a line such as `[etcd:children]`.
fn header(line: &str) -> Option<(&str, Option<&str>)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (group, suffix) = inside.split_once(':').map_or((inside, None), |(group, suffix)| (group, Some(suffix.trim())));
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    (is_name(group.trim()) && (rest.is_empty() || rest.trim_start().starts_with(['#', ';'])))
        .then_some((group.trim(), suffix))
}

/// The groups that have a section, unless the text starts as YAML or JSON does.
pub fn groups(text: &str) -> impl Iterator<Item = &str> {
    let is_yaml = |line: &str| {
        line.starts_with(['-', '{', '%']) || line.split_whitespace().take(1).any(|word| word.ends_with(':'))
    };
    let text = if lines(text).next().is_some_and(is_yaml) { "" } else { text };
    lines(text).filter_map(header).map(|(group, _)| group)
}

pub fn parse<'a>(source: &Source<'a>, budget: &mut Budget) -> Result<Vec<Section<'a>>, SyntaxError> {
    let mut sections = Vec::new();
    let mut section = Section { group: Node::text("ungrouped", source.span), kind: Kind::Hosts, entries: Vec::new() };
    let mut last = "";
    for line in lines(source.text) {
        let previous = std::mem::replace(&mut last, line);
        budget.spend(2, source.offset_of(line))?;
        if let Some((group, suffix)) = header(line) {
            let kind = match suffix {
                None | Some("hosts") => Kind::Hosts,
                Some("children") => Kind::Children,
                Some("vars") => Kind::Variables,
                Some(suffix) => {
                    return Err(fault(
                        source,
                        suffix,
                        "a section's name may end in `:vars` or `:children`, or in neither",
                    ));
                }
            };
            sections.push(std::mem::replace(
                &mut section,
                Section { group: source.text_node(group), kind, entries: Vec::new() },
            ));
            continue;
        }
        if line.starts_with('[') && (!line.contains(']') || line.ends_with(']')) {
            return Err(fault(source, line, "a section starts with a line such as `[kube_node]`"));
        }
        section.entries.push(match section.kind {
            Kind::Hosts => {
                let host = host(source, line, budget)?;
                refuse_wrapped_password(source, previous, &host)?;
                host
            }
            Kind::Children => child(source, line)?,
            Kind::Variables => variable(source, line, budget)?,
        });
    }
    sections.push(section);
    Ok(sections)
}

fn fault(source: &Source, part: &str, cause: &str) -> SyntaxError {
    SyntaxError::new(source.offset_of(part), format!("not a valid inventory: {cause}"))
}

/// Ansible would take a password that has slipped to the next line for a host, and a host's name is shown everywhere.
fn refuse_wrapped_password(source: &Source, previous: &str, host: &Entry) -> Result<(), SyntaxError> {
    match previous.strip_suffix('=').and_then(|line| line.split_whitespace().next_back()) {
        Some(name) if is_password_word(name) && !previous.contains('#') && host.node.entry(name).is_none() => {
            Err(fault(
                source,
                name,
                "the line ends where a password should be. Put it on this line, or write `''` if there is none",
            ))
        }
        _ => Ok(()),
    }
}

fn child<'a>(source: &Source<'a>, line: &'a str) -> Result<Entry<'a>, SyntaxError> {
    let name = line.split('#').next().unwrap_or(line).trim();
    if name.contains(char::is_whitespace) {
        return Err(fault(source, line, "each line of a `:children` section is one group's name"));
    }
    Ok(Entry { key: name.into(), key_span: source.span_of(name), node: Node::default() })
}

fn variable<'a>(source: &Source<'a>, line: &'a str, budget: &mut Budget) -> Result<Entry<'a>, SyntaxError> {
    let (key, value) =
        line.split_once('=').ok_or_else(|| fault(source, line, "each line of a `:vars` section is `name=value`"))?;
    let (key, value) = (key.trim(), value.trim());
    Ok(Entry { key: key.into(), key_span: source.span_of(key), node: literal(value, source.span_of(value), budget) })
}

fn host<'a>(source: &Source<'a>, line: &'a str, budget: &mut Budget) -> Result<Entry<'a>, SyntaxError> {
    let (name, mut rest) = shell_word(source, line)?;
    let (key_span, mut variables) = (source.span_of(&line[..line.len() - rest.len()]), Vec::new());
    loop {
        let start = rest.trim_start();
        if start.is_empty() || start.starts_with('#') {
            return Ok(Entry {
                key: name.into(),
                key_span,
                node: Node { value: Value::Map(variables), span: key_span },
            });
        }
        budget.spend(2, source.offset_of(start))?;
        let word;
        (word, rest) = shell_word(source, start)?;
        let written = &start[..start.len() - rest.len()];
        let (Some((key, value)), Some((written_key, written_value))) = (word.split_once('='), written.split_once('='))
        else {
            let cause = "a host is followed by `name=value` pairs, with no spaces around `=`; a value with spaces, such as a Jinja expression, needs quotes";
            return Err(fault(source, start, cause));
        };
        let node = literal(value, source.span_of(written_value), budget);
        variables.push(Entry { key: key.to_owned().into(), key_span: source.span_of(written_key), node });
    }
}

/// The first word without its quotes, as a shell reads it, and the rest.
fn shell_word<'a>(source: &Source, text: &'a str) -> Result<(String, &'a str), SyntaxError> {
    let (mut word, mut quote, mut characters) = (String::new(), None, text.char_indices().peekable());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None, _) if character == '#' || character.is_whitespace() => return Ok((word, &text[at..])),
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') => word.extend(characters.next().map(|(_, escaped)| escaped)),
            (Some('"'), '\\') => {
                word.push(characters.next_if(|(_, next)| matches!(next, '"' | '\\')).map_or('\\', |(_, next)| next))
            }
            _ => word.push(character),
        }
    }
    if quote.is_some() { Err(fault(source, text, "a quote is not closed")) } else { Ok((word, &text[text.len()..])) }
}

/// Ansible reads a value as a Python literal, comment and all, and takes it as text if it is not one.
fn literal<'a>(text: &str, span: Span, budget: &mut Budget) -> Node<'a> {
    let bare = text.split('#').next().unwrap_or(text).trim();
    if bare == "None" {
        return Node { value: Value::Null, span };
    }
    if matches!(bare, "True" | "False") || bare.parse::<i64>().is_ok() {
        return Node { value: Value::Plain(bare.to_owned().into()), span };
    }
    // Python's strings, lists and dictionaries are YAML too.
    let is_literal = text.starts_with(['"', '\'', '[', '{']) && !text.starts_with("{{") && !text.starts_with("{%");
    let parsed = is_literal.then(|| super::parse(text, Span::NONE, budget).ok()).flatten();
    parsed
        .map_or_else(|| Node::text(text.to_owned(), span), |mut values| placed(values.pop().unwrap_or_default(), span))
}

/// A copy that is said to be written at `span` throughout.
fn placed<'a>(node: Node, span: Span) -> Node<'a> {
    let entry =
        |entry: Entry| Entry { key: entry.key.into_owned().into(), key_span: span, node: placed(entry.node, span) };
    let value = match node.value {
        Value::Null => Value::Null,
        Value::Plain(text) => Value::Plain(text.into_owned().into()),
        Value::Quoted(text) => Value::Quoted(text.into_owned().into()),
        Value::List(items) => Value::List(items.into_iter().map(|item| placed(item, span)).collect()),
        Value::Map(entries) => Value::Map(entries.into_iter().map(entry).collect()),
    };
    Node { value, span }
}
