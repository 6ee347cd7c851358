//! nginx's config. A directive ends with a semicolon or a block.

use super::{Builder, Config, OPEN_QUOTE, Unread, Word};

const NO_SEMICOLON: Unread = Unread::Malformed("this directive does not end with a semicolon");

pub fn parse<'a>(file: &'a str, text: &str) -> Config<'a> {
    let (mut builder, mut letters) = (Builder::new(file), text.char_indices().peekable());
    while let Some((offset, first)) = letters.next() {
        match first {
            _ if first.is_whitespace() || first == '\u{feff}' => {}
            '#' => drop(letters.find(|(_, letter)| *letter == '\n')),
            ';' => builder.end_directive(),
            '{' => builder.open_block(offset),
            '}' => {
                builder.config.unread.extend(builder.words.first().map(|unended| (unended.offset, NO_SEMICOLON)));
                builder.close_block(offset);
            }
            '"' | '\'' => {
                let mut text = String::new();
                while let Some((_, letter)) = letters.next_if(|(_, next)| *next != first) {
                    let escaped = letters.next_if(|(_, next)| letter == '\\' && matches!(next, '"' | '\'' | '\\'));
                    text.push(escaped.map_or(letter, |(_, escaped)| escaped));
                }
                let end = letters.next().map(|(at, _)| at + 1);
                builder.config.unread.extend(end.is_none().then_some((offset, OPEN_QUOTE)));
                builder.words.push(Word { text, offset, end: end.unwrap_or(offset + 1) });
            }
            _ => {
                let mut text = String::from(first);
                // `${name}` is a variable, and opens no block.
                while let Some((_, letter)) = letters.next_if(|&(_, next)| {
                    text.ends_with('\\')
                        || !(next.is_whitespace() || next == ';' || (next == '{' && !text.ends_with('$')))
                }) {
                    text.push(letter);
                }
                builder.words.push(Word { end: offset + text.len(), text, offset });
            }
        }
    }
    builder.config.unread.extend(builder.words.first().map(|unended| (unended.offset, NO_SEMICOLON)));
    builder.finish()
}
