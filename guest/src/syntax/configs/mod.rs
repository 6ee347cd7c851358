//! The grammars of haproxy's, keepalived's and nginx's configs. All three are directives, some with a block of others.
//!
//! A parser goes on after a fault, because the rest of a file still tells what the program does.

pub mod environment;
pub mod haproxy;
pub mod keepalived;
pub mod nginx;

use super::{Span, offset_in};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Word {
    /// Without its quotes and escapes.
    pub text: String,
    /// Where it starts in its file, in bytes.
    pub offset: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct Directive<'a> {
    /// The path of its file.
    pub file: &'a str,
    pub words: Vec<Word>,
    pub block: Vec<Directive<'a>>,
}

#[derive(Default)]
pub struct Config<'a> {
    pub directives: Vec<Directive<'a>>,
    /// The offsets of what could not be read.
    pub unread: Vec<(usize, Unread)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unread {
    /// A fault of syntax, in words.
    Malformed(&'static str),
    /// A condition, a loop or a definition that only the program can work out.
    Dynamic,
}

const OPEN_QUOTE: Unread = Unread::Malformed("this quote is not closed");
const STRAY_RETURN: Unread = Unread::Malformed("this line has a carriage return in it");

impl Word {
    /// For a config that has been [relocated](Config::relocate).
    pub fn span(&self) -> Span {
        Span { start: self.offset as u32, end: self.end as u32 }
    }
}

impl Config<'_> {
    /// Turns its offsets into places in the input.
    pub fn relocate(&mut self, place: &dyn Fn(usize) -> usize) {
        fn block(directives: &mut [Directive], place: &dyn Fn(usize) -> usize) {
            for directive in directives {
                for word in &mut directive.words {
                    (word.offset, word.end) = (place(word.offset), place(word.end));
                }
                block(&mut directive.block, place);
            }
        }
        block(&mut self.directives, place);
        self.unread.iter_mut().for_each(|(offset, _)| *offset = place(*offset));
    }
}

impl<'a> Directive<'a> {
    pub fn name(&self) -> &str {
        self.word(0).unwrap_or_default()
    }

    pub fn word(&self, index: usize) -> Option<&str> {
        self.words.get(index).map(|word| &*word.text)
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The argument that follows `option`.
    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.word(self.words.iter().position(|word| word.text == option)? + 1)
    }

    /// The pattern of an `include`. keepalived also has `includer`, `includem` and more, which differ in what it refuses.
    pub fn included(&self) -> Option<&Word> {
        self.words.get(1).filter(|_| self.name().starts_with("include") && self.name().len() <= 8)
    }

    pub fn has_argument(&self, word: &str) -> bool {
        self.arguments().iter().any(|argument| argument.text == word)
    }

    /// Whether its first words are these, which have one space between them.
    pub fn starts_with(&self, words: &str) -> bool {
        words.split(' ').enumerate().all(|(at, word)| self.word(at) == Some(word))
    }

    /// Its own words, without its block.
    pub fn span(&self) -> Span {
        let ends = self.words.first().zip(self.words.last());
        ends.map_or(Span::NONE, |(first, last)| Span { end: last.span().end, ..first.span() })
    }

    /// The directive of this name in its block that counts.
    pub fn last(&self, name: &str) -> Option<&Directive<'a>> {
        self.block.iter().rfind(|directive| directive.name() == name)
    }

    /// The directives of this name in its block.
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Directive<'a>> {
        self.block.iter().filter(move |directive| directive.name() == name)
    }
}

/// Builds a config whose blocks are in braces.
struct Builder<'a> {
    file: &'a str,
    config: Config<'a>,
    /// The directives whose blocks have not ended.
    open: Vec<Directive<'a>>,
    words: Vec<Word>,
}

impl<'a> Builder<'a> {
    fn new(file: &'a str) -> Self {
        Self { file, config: Config::default(), open: Vec::new(), words: Vec::new() }
    }

    fn current_block(&mut self) -> &mut Vec<Directive<'a>> {
        self.open.last_mut().map_or(&mut self.config.directives, |parent| &mut parent.block)
    }

    fn take_directive(&mut self) -> Directive<'a> {
        Directive { file: self.file, words: std::mem::take(&mut self.words), block: Vec::new() }
    }

    fn end_directive(&mut self) {
        if !self.words.is_empty() {
            let directive = self.take_directive();
            self.current_block().push(directive);
        }
    }

    /// With no words since the last directive, the block is that directive's.
    fn open_block(&mut self, offset: usize) {
        if self.open.len() == limits::DEPTH {
            return self.config.unread.push((offset, Unread::Malformed("blocks are nested too deeply here")));
        }
        let earlier = if self.words.is_empty() { self.current_block().pop() } else { None };
        let directive = earlier.unwrap_or_else(|| self.take_directive());
        self.open.push(directive);
    }

    fn close_block(&mut self, offset: usize) {
        self.end_directive();
        match self.open.pop() {
            Some(directive) => self.current_block().push(directive),
            None => self.config.unread.push((offset, Unread::Malformed("this brace closes no block"))),
        }
    }

    fn finish(mut self) -> Config<'a> {
        self.end_directive();
        while let Some(unclosed) = self.open.last() {
            let offset = unclosed.words.first().map_or(0, |word| word.offset);
            self.config.unread.push((offset, Unread::Malformed("this block is not closed")));
            self.close_block(0);
        }
        self.config
    }
}

/// Each line without its end, and its offset. A byte order mark is passed over.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.trim_start_matches('\u{feff}').lines().map(move |line| (offset_in(text, line), line))
}
