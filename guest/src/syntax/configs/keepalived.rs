//! keepalived's config, as keepalived.conf(5) defines it. A line's end also ends its directive.

use std::collections::HashMap;

use super::{Builder, Config, OPEN_QUOTE, STRAY_RETURN, Unread, Word, lines};
use crate::limits;
use crate::syntax::offset_in;

/// `config_id` decides the lines that start with `@`. keepalived's default is the host's name up to its first dot.
pub fn parse<'a>(file: &'a str, text: &str, config_id: &str) -> Config<'a> {
    let (mut builder, mut parameters) = (Builder::new(file), HashMap::new());
    for (line_offset, line) in lines(text) {
        builder.config.unread.extend(line.trim_end().contains('\r').then_some((line_offset, STRAY_RETURN)));
        let mut rest = line.trim_start();
        let offset_of = |part: &str| line_offset + offset_in(line, part);
        if let Some(condition) = rest.strip_prefix('@') {
            let (id, after) = condition.split_at(condition.find(char::is_whitespace).unwrap_or(condition.len()));
            if id.strip_prefix('^').map_or(id != config_id, |excluded| excluded == config_id) {
                continue;
            }
            rest = after.trim_start();
        }
        let definition = rest.strip_prefix('$').and_then(|definition| definition.split_once('='));
        if let Some((name, value)) = definition.filter(|(name, _)| name.chars().all(is_name_part)) {
            // A definition of several lines is not expanded here.
            builder.config.unread.extend(value.ends_with('\\').then_some((offset_of(rest), Unread::Dynamic)));
            parameters.insert(name, substitute(value.trim(), &parameters));
            continue;
        }
        // `~SEQ` and `~LST` repeat a line.
        builder.config.unread.extend(rest.starts_with('~').then_some((offset_of(rest), Unread::Dynamic)));
        while let Some(first) = rest.chars().next().filter(|first| !matches!(first, '#' | '!')) {
            let offset = offset_of(rest);
            let length = match first {
                '{' | '}' => 1,
                '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
                _ => word_length(rest),
            };
            let ((written, after), end) = (rest.split_at(length), offset + length);
            match first {
                '{' => builder.open_block(offset),
                '}' => builder.close_block(offset),
                '"' => {
                    builder.config.unread.extend((!written[1..].ends_with('"')).then_some((offset, OPEN_QUOTE)));
                    builder.words.push(Word { text: substitute(written.trim_matches('"'), &parameters), offset, end });
                }
                _ => {
                    let text = substitute(written, &parameters);
                    builder.words.extend(text.split_whitespace().map(|word| Word { text: word.into(), offset, end }));
                }
            }
            rest = after.trim_start();
        }
        builder.end_directive();
    }
    builder.finish()
}

/// A brace ends a word, unless it belongs to a `${NAME}`.
fn word_length(text: &str) -> usize {
    let (mut previous, mut in_parameter) = (' ', false);
    let ends = |letter: char| {
        let is_brace_of_parameter = (letter == '{' && previous == '$') || (letter == '}' && in_parameter);
        in_parameter ^= is_brace_of_parameter;
        previous = letter;
        letter.is_whitespace() || (matches!(letter, '{' | '}') && !is_brace_of_parameter)
    };
    text.find(ends).unwrap_or(text.len())
}

fn is_name_part(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Replaces `$NAME` and `${NAME}`. One that is not defined stays.
fn substitute(text: &str, parameters: &HashMap<&str, String>) -> String {
    let mut parts = text.split('$');
    let mut result = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let bare = || part.split_at(part.find(|letter| !is_name_part(letter)).unwrap_or(part.len()));
        let (name, after) = part.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(bare);
        match parameters.get(name).filter(|value| result.len() + value.len() < limits::CONFIG_WORD_BYTES) {
            Some(value) => result.extend([value, after]),
            None => result.extend(["$", part]),
        }
    }
    result
}
