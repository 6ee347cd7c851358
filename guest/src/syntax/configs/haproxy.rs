//! haproxy's config, as section 2 of its configuration manual defines it. Each section is a directive with a block.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::CharIndices;

use super::{Config, Directive, OPEN_QUOTE, STRAY_RETURN, Unread, Word, lines};
use crate::limits;
use crate::spelling::lists;

pub const SECTIONS: &str = "global defaults frontend backend listen acme cache crt-store fcgi-app http-errors log-forward \
    log-profile mailers peers program resolvers ring traces userlist";

type Variables = HashMap<String, String>;
type Letters<'t> = Peekable<CharIndices<'t>>;

pub fn parse<'a>(file: &'a str, text: &str) -> Config<'a> {
    let (mut config, mut variables) = (Config::default(), Variables::new());
    for (offset, line) in lines(text) {
        config.unread.extend(line.trim_end().contains('\r').then_some((offset, STRAY_RETURN)));
        let words = words(line, offset, &variables).unwrap_or_else(|| {
            config.unread.push((offset + line.len() - line.trim_start().len(), OPEN_QUOTE));
            Vec::new()
        });
        let directive = Directive { file, words, block: Vec::new() };
        match (directive.name(), directive.word(1).zip(directive.word(2))) {
            ("", _) => continue,
            // The branch that counts depends on the build and the environment, so all branches are read.
            (".if", _) => config.unread.push((directive.words[0].offset, Unread::Dynamic)),
            ("setenv", Some((name, value))) => drop(variables.insert(name.into(), value.into())),
            ("presetenv", Some((name, value))) => drop(variables.entry(name.into()).or_insert(value.into())),
            _ => {}
        }
        match config.directives.last_mut() {
            _ if lists(SECTIONS, directive.name()) => config.directives.push(directive),
            Some(section) => section.block.push(directive),
            None if directive.name().starts_with('.') => {}
            None => config.unread.push((directive.words[0].offset, Unread::Malformed("this line is in no section"))),
        }
    }
    config
}

/// Nothing if a quote is not closed.
fn words(line: &str, line_offset: usize, variables: &Variables) -> Option<Vec<Word>> {
    let (mut words, mut letters) = (Vec::new(), line.char_indices().peekable());
    loop {
        while letters.next_if(|(_, letter)| letter.is_ascii_whitespace()).is_some() {}
        let Some(&(start, _)) = letters.peek().filter(|(_, letter)| *letter != '#') else { return Some(words) };
        let (mut text, mut quote) = (String::new(), None);
        while let Some((_, letter)) =
            letters.next_if(|(_, next)| quote.is_some() || !(next.is_ascii_whitespace() || *next == '#'))
        {
            match (quote, letter) {
                (None, '"' | '\'') => quote = Some(letter),
                (Some(open), _) if open == letter => quote = None,
                (Some('\''), _) => text.push(letter),
                (_, '\\') => text.push(escaped(&mut letters)),
                (Some(_), '$') if text.len() < limits::CONFIG_WORD_BYTES => text += &variable(&mut letters, variables),
                _ => text.push(letter),
            }
        }
        let end = line_offset + letters.peek().map_or(line.len(), |(at, _)| *at);
        quote.is_none().then(|| words.push(Word { text, offset: line_offset + start, end }))?;
    }
}

/// A backslash before any other letter stays, as in a regular expression.
fn escaped(letters: &mut Letters) -> char {
    match letters.next_if(|(_, next)| " #\\'\"$nrt".contains(*next)).map(|(_, letter)| letter) {
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        other => other.unwrap_or('\\'),
    }
}

/// What follows a `$`: `NAME`, `{NAME}` or `{NAME-default}`. One that the file does not set stays as `$NAME`.
fn variable(letters: &mut Letters, variables: &Variables) -> String {
    let is_braced = letters.next_if(|(_, next)| *next == '{').is_some();
    let is_part =
        |&(_, next): &(usize, char)| if is_braced { next != '}' } else { next.is_alphanumeric() || next == '_' };
    let inside: String = std::iter::from_fn(|| letters.next_if(is_part)).map(|(_, letter)| letter).collect();
    letters.next_if(|_| is_braced);
    let (name, default) = inside.split_once('-').map_or((&*inside, None), |(name, default)| (name, Some(default)));
    let value = variables.get(name).map(String::as_str).filter(|value| value.len() < limits::CONFIG_WORD_BYTES);
    value.or(default).map_or_else(|| format!("${name}"), String::from)
}
