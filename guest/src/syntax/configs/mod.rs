//! The grammars of haproxy's, keepalived's and nginx's configs. All three are directives, some with a block of others.
//!
//! A parser goes on after a fault, because the rest of a file still tells what the program does.

pub mod environment;
pub mod haproxy;
pub mod keepalived;
pub mod nginx;

use crate::limits;

#[derive(Clone, Debug)]
pub struct Word {
    /// Without its quotes and escapes.
    pub text: String,
    /// Where it starts in its file, in bytes.
    pub offset: usize,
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
    /// The offsets of what the program would refuse, or of what only the program can work out.
    pub unread: Vec<usize>,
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
            return self.config.unread.push(offset);
        }
        let earlier = if self.words.is_empty() { self.current_block().pop() } else { None };
        let directive = earlier.unwrap_or_else(|| self.take_directive());
        self.open.push(directive);
    }

    fn close_block(&mut self, offset: usize) {
        self.end_directive();
        match self.open.pop() {
            Some(directive) => self.current_block().push(directive),
            None => self.config.unread.push(offset),
        }
    }

    fn finish(mut self) -> Config<'a> {
        self.end_directive();
        while let Some(unclosed) = self.open.last() {
            self.config.unread.push(unclosed.words.first().map_or(0, |word| word.offset));
            self.close_block(0);
        }
        self.config
    }
}

/// Each line without its end, and its offset. A byte order mark is passed over.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.trim_start_matches('\u{feff}').lines().map(move |line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}
