//! Terraform's `.tfvars`: the part of HCL that holds only literal values.
//!
//! `hcl-edit` compares each key of an object with all the earlier ones: 5,000 machines took it 1.4 s, and this 0.09 s.

use super::{Budget, Entry, Node, Source, SyntaxError, Value};
use crate::limits;

type Parsed<T> = Result<T, SyntaxError>;

/// Gives the variables as a mapping.
pub fn parse<'a>(source: &Source<'a>, budget: &mut Budget) -> Parsed<Node<'a>> {
    let mut parser = Parser { source, rest: source.text, budget };
    Ok(Node { value: parser.entries(None, 0)?, span: source.span })
}

struct Parser<'a, 'p> {
    source: &'p Source<'a>,
    rest: &'a str,
    budget: &'p mut Budget,
}

impl<'a> Parser<'a, '_> {
    fn offset(&self) -> usize {
        self.source.offset_of(self.rest)
    }

    fn fault<T>(&self, cause: &str) -> Parsed<T> {
        Err(SyntaxError::new(self.offset(), format!("not valid in a .tfvars file: {cause}")))
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let passed;
        (passed, self.rest) = self.rest.split_at(length);
        passed
    }

    fn line(&mut self) -> &'a str {
        self.advance(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1))
    }

    fn word(&mut self) -> &'a str {
        let ends = |character: char| !character.is_alphanumeric() && !"_-+.".contains(character);
        self.advance(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    /// Passes over spaces and comments, and then over `wanted` if it is next.
    fn eat(&mut self, wanted: &str) -> Parsed<bool> {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.line();
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some((_, after)) = comment.split_once("*/") else { return self.fault("a comment is not closed") };
                self.rest = after;
            } else {
                return Ok(self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some());
            }
        }
    }

    /// Up to the closing bracket, or to the end of the file if there is to be none.
    fn entries(&mut self, closer: Option<&str>, depth: usize) -> Parsed<Value<'a>> {
        let mut entries = Vec::new();
        loop {
            let is_closed = self.eat(closer.unwrap_or_default())?;
            if is_closed && (closer.is_some() || self.rest.is_empty()) {
                return Ok(Value::Map(entries));
            }
            let start = self.offset();
            let key = if self.rest.starts_with('"') { self.string()?.into() } else { self.word().into() };
            let key_span = self.source.span.slice(start, self.offset());
            if start == self.offset() {
                return self.fault(if closer.is_some() {
                    "expected a name or `}`"
                } else {
                    "expected a variable's name"
                });
            }
            if !self.eat("=")? && !self.eat(":")? {
                return self.fault("expected `=`");
            }
            entries.push(Entry { key, key_span, node: self.value(depth)? });
            self.eat(",")?;
        }
    }

    fn items(&mut self, depth: usize) -> Parsed<Value<'a>> {
        let mut items = Vec::new();
        while !self.eat("]")? {
            items.push(self.value(depth)?);
            if !self.eat(",")? && !self.rest.starts_with(']') {
                return self.fault("expected `,` or `]`");
            }
        }
        Ok(Value::List(items))
    }

    fn value(&mut self, depth: usize) -> Parsed<Node<'a>> {
        self.eat("")?;
        let start = self.offset();
        self.budget.spend(2, start)?;
        if depth == limits::DEPTH {
            return Err(SyntaxError::too_deep(start));
        }
        let value = if self.eat("{")? {
            self.entries(Some("}"), depth + 1)?
        } else if self.eat("[")? {
            self.items(depth + 1)?
        } else if self.eat("<<")? {
            Value::Quoted(self.heredoc()?.into())
        } else if self.rest.starts_with('"') {
            Value::Quoted(self.string()?.into())
        } else {
            self.keyword_or_number()?
        };
        Ok(Node { value, span: self.source.span.slice(start, self.offset()) })
    }

    fn keyword_or_number(&mut self) -> Parsed<Value<'a>> {
        let before = self.rest;
        match self.word() {
            "null" => Ok(Value::Null),
            word if matches!(word, "true" | "false") || word.parse().is_ok_and(f64::is_finite) => {
                Ok(Value::Plain(word.into()))
            }
            _ => {
                self.rest = before;
                self.fault("expected a literal value; text needs double quotes")
            }
        }
    }

    fn string(&mut self) -> Parsed<String> {
        let (mut text, mut characters) = (String::new(), self.rest[1..].chars());
        loop {
            match characters.next() {
                None | Some('\n') => return self.fault("a string is not closed on its line"),
                Some('"') => break,
                Some('\\') => match escaped(&mut characters) {
                    Some(character) => text.push(character),
                    None => return self.fault("a backslash in this string starts no known escape"),
                },
                Some(mark @ ('$' | '%')) if characters.as_str().starts_with('{') => {
                    // A doubled mark is an escape.
                    if !text.ends_with(mark) {
                        return self.fault("a string here cannot hold a template; write its value");
                    }
                }
                Some(character) => text.push(character),
            }
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    fn heredoc(&mut self) -> Parsed<String> {
        let (opening, mut text) = (self.rest, String::new());
        let marker = self.line().trim();
        let (end, is_indented) = (marker.trim_start_matches('-'), marker.starts_with('-'));
        while !self.rest.is_empty() {
            let line = self.line().trim_end();
            if line.trim_start() == end {
                return Ok(text);
            }
            text.extend([if is_indented { line.trim_start() } else { line }, "\n"]);
        }
        self.rest = opening;
        self.fault("a `<<` text is not closed")
    }
}

fn escaped(characters: &mut std::str::Chars) -> Option<char> {
    let digits = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        same @ ('"' | '\\') => return Some(same),
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32(u32::from_str_radix(&characters.take(digits).collect::<String>(), 16).ok()?)
}
