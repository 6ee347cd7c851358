//! The user's files, and the way from a span back to a line and a column in one.

use serde::Serialize;

use super::{Node, Span};
use crate::order::Order;

/// Where a slice of a text starts.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The place of the whole text.
    pub span: Span,
    /// Found in a folder, not named by the user, so it need not be in a known format.
    pub from_folder: bool,
}

impl<'a> Source<'a> {
    /// Where a slice of the text starts.
    pub fn offset_of(&self, part: &str) -> usize {
        offset_in(self.text, part)
    }

    pub fn span_of(&self, part: &str) -> Span {
        let start = self.offset_of(part);
        self.span.slice(start, start + part.len())
    }

    /// A slice of the text as a value.
    pub fn text_node(&self, part: &'a str) -> Node<'a> {
        Node::text(part, self.span_of(part))
    }
}

/// A range in one of the user's files. Lines and columns count from 1, columns in Unicode code points.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub source: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    /// The first column after the range.
    pub end_column: u32,
}

/// All input files. Their offsets do not overlap, so a span also tells which file it is in.
#[derive(Default)]
pub struct Sources<'a>(Vec<Source<'a>>);

impl<'a> Sources<'a> {
    pub fn add(&mut self, name: &'a str, text: &'a str, from_folder: bool) -> Source<'a> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let start = self.0.last().map_or(0, |last| last.span.end) + 1;
        let source = Source { name, text, span: Span { start, end: start + text.len() as u32 }, from_folder };
        self.0.push(source);
        source
    }

    pub fn first(&self) -> Option<&Source<'a>> {
        self.0.first()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source<'a>> {
        self.0.iter()
    }

    /// The file that holds a span, and the span's offsets in its text.
    pub fn find(&self, span: Span) -> Option<(&Source<'a>, usize, usize)> {
        let source = self.0[..self.0.partition_point(|source| source.span.start <= span.start)].last()?;
        let offset = |at: u32| source.text.floor_char_boundary((at.max(span.start) - source.span.start) as usize);
        Some((source, offset(span.start), offset(span.end)))
    }

    /// The part of a span worth underlining: at most its first line, and one character if it is empty.
    pub fn first_line(&self, span: Span) -> Span {
        const LONGEST: usize = 400;
        let Some((source, start, end)) = self.find(span) else { return Span::NONE };
        let text = &source.text[start..source.text.ceil_char_boundary(end.clamp(start + 1, start + LONGEST))];
        source.span.slice(start, start + text.lines().next().unwrap_or_default().trim_end().len())
    }

    /// The place in the file of an offset in a scalar's `text`. That can be found only in a `|` block, which keeps its
    /// lines; for any other scalar, this gives `span`.
    pub fn within(&self, span: Span, text: &str, offset: usize) -> Span {
        let precise = || {
            let (source, start, end) = self.find(span)?;
            let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
            let line = text[line_start..].lines().next()?;
            let number = text[..line_start].lines().skip_while(|line| line.trim().is_empty()).count();
            let written = source.text[start..end].trim_start_matches(['|', '-', '+', '\r', '\n']);
            let skipped: usize = written.split_inclusive('\n').take(number).map(str::len).sum();
            let indent = written[skipped..].lines().next()?.strip_suffix(line)?.len();
            let at = end - written.len() + skipped + indent + offset - line_start;
            Some(source.span.slice(at, at))
        };
        precise().unwrap_or(span)
    }

    /// Locates the first lines of spans that are in any order.
    pub fn locate_each(&self, spans: impl Iterator<Item = Span>) -> Vec<Option<Location>> {
        let mut sorted: Vec<_> = spans.map(|span| self.first_line(span)).zip(0..).collect();
        sorted.order();
        let mut locations = vec![None; sorted.len()];
        for ((_, at), location) in sorted.iter().zip(self.locate_all(sorted.iter().map(|(span, _)| *span))) {
            locations[*at] = location;
        }
        locations
    }

    /// Locates spans that are sorted and lie on one line each, in one pass over the text.
    pub fn locate_all(&self, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Option<Location>> {
        let (mut reached, mut line, mut column) = (0, 1, 1);
        spans.map(move |span| {
            let (source, start, end) = self.find(span)?;
            if reached < source.span.start {
                (reached, line, column) = (source.span.start, 1, 1);
            }
            for character in source.text[(reached - source.span.start) as usize..start].chars() {
                (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            reached = source.span.start + start as u32;
            let end_column = column + source.text[start..end].chars().count() as u32;
            Some(Location { source: source.name.to_owned(), line, column, end_line: line, end_column })
        })
    }
}
