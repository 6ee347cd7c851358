//! A text that is written inside another file, as a config is in a ConfigMap.

use super::{Node, Source, Span, Value, offset_in};

/// How much further than its own length a line may have moved, for indentation and escapes.
const SLACK: usize = 256;

/// The way from such a text's offsets to places in the input.
pub struct Embedded {
    /// For the first word of each line: its offset in the text, and its place.
    lines: Vec<(usize, u32)>,
    whole: Span,
}

impl Embedded {
    /// A text that is a file of its own.
    pub fn file(source: &Source) -> Self {
        Self { lines: vec![(0, source.span.start)], whole: source.span }
    }

    /// The `text` of the scalar at `whole`. A line that is not found there, as a folded one, is placed with the last.
    pub fn scalar(source: &Source, whole: Span, text: &str) -> Self {
        let offset = |place: u32| place.saturating_sub(source.span.start) as usize;
        let written = source.text.get(offset(whole.start)..offset(whole.end)).unwrap_or_default();
        let (mut lines, mut reached) = (vec![(0, whole.start)], 0);
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            // From these on, the line may be written otherwise.
            let start = line.split(['$', '"', '\'', '\\', '\t']).next().unwrap_or_default();
            let window = &written[reached..written.floor_char_boundary(reached + 2 * line.len() + SLACK)];
            let found = window.find(start).map(|at| reached + at);
            let place = whole.start + found.unwrap_or(reached) as u32;
            lines.push((offset_in(text, line), place));
            reached = written.floor_char_boundary(found.unwrap_or(reached) + line.len());
        }
        Self { lines, whole }
    }

    pub fn place(&self, offset: usize) -> u32 {
        let (start, place) = self.lines[self.lines.partition_point(|(start, _)| *start <= offset) - 1];
        (place + (offset - start) as u32).min(self.whole.end)
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.place(start), end: self.place(end) }
    }

    /// Gives places in the input to a tree that was parsed from the text, with `origin` as its place.
    pub fn relocate(&self, node: &mut Node, origin: Span) {
        let moved = |span: Span| match span.start.checked_sub(origin.start) {
            Some(start) => self.span(start as usize, span.end.saturating_sub(origin.start) as usize),
            None => span,
        };
        node.span = moved(node.span);
        match &mut node.value {
            Value::List(items) => items.iter_mut().for_each(|item| self.relocate(item, origin)),
            Value::Map(entries) => {
                for entry in entries {
                    entry.key_span = moved(entry.key_span);
                    self.relocate(&mut entry.node, origin);
                }
            }
            _ => {}
        }
    }
}
