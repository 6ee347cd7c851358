//! What is wrong with one of the user's templates or rules, and where in its text.

use std::fmt::Display;

use minijinja::{Error, ErrorKind};

use crate::document::Text;
use crate::findings::Finding;
use crate::findings::input::{invalid_template, limit_exceeded};
use crate::secrets::{self, passwords};
use crate::syntax::Sources;

pub struct Fault {
    cause: String,
    hint: String,
    offset: Option<usize>,
    pub over_limit: bool,
}

impl Fault {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: hint.into(), offset: None, over_limit: false }
    }

    pub fn limit(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { over_limit: true, ..Self::new(cause, hint) }
    }

    pub fn at(self, offset: impl Into<Option<usize>>) -> Self {
        Self { offset: offset.into(), ..self }
    }

    /// An error on a line of `text`.
    pub fn of(error: &Error, text: &str) -> Self {
        Self::unplaced(error).at(error.line().map(|line| start_of_line(text, line)))
    }

    pub fn unplaced(error: &Error) -> Self {
        let cause = match (error.kind(), error.detail()) {
            (ErrorKind::OutOfFuel, _) => "it runs out of fuel".into(),
            (ErrorKind::WriteFailure, _) => "the output is too large".into(),
            (_, Some(detail)) => one_line(detail),
            (kind, None) => kind.to_string(),
        };
        match error.kind() {
            _ if is_over_limit(error) => {
                Self::limit(cause, "Look for a loop or a recursion that does not end, or a value that keeps growing.")
            }
            ErrorKind::SyntaxError => Self::new(cause, "Check the quotes, brackets and tags here and before."),
            _ => Self::new(cause, "Check the values and the arguments that this line uses."),
        }
    }

    /// Leaves out the cause, which may repeat a value.
    pub fn without_values(self, kind: ErrorKind) -> Self {
        let has_none = matches!(kind, ErrorKind::OutOfFuel | ErrorKind::WriteFailure);
        if has_none { self } else { Self { cause: kind.to_string(), ..self } }
    }

    /// `subject` is what the message calls the text.
    pub fn finding(self, path: impl Display, subject: &str, text: Text, sources: &Sources) -> Finding {
        let rule = if self.over_limit { &limit_exceeded::RULE } else { &invalid_template::RULE };
        let Some(offset) = self.offset.map(|offset| text.0.floor_char_boundary(offset)) else {
            return rule.finding(path, format!("{subject}: {}", self.cause), self.hint).span(text.1);
        };
        let line = 1 + text.0[..offset].matches('\n').count();
        let finding = rule.finding(path, format!("{subject}, line {line}: {}", self.cause), self.hint);
        finding.span(sources.within(text.1, text.0, offset))
    }
}

/// The first word of a line, or of the last line if there are fewer.
pub fn start_of_line(text: &str, line: usize) -> usize {
    let starts = text.trim_end().match_indices('\n').map(|(at, _)| at + 1);
    let start = starts.take(line.saturating_sub(1)).last().unwrap_or(0);
    text.len() - text[start..].trim_start_matches([' ', '\t']).len()
}

/// Makes text from a user's template safe for a message: one short line, with no passwords or control characters.
pub fn one_line(text: &str) -> String {
    const LONGEST: usize = 500;
    let text = passwords::replace(text.trim(), secrets::MASK);
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    let line = kept.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}");
    if kept.len() < text.len() { line + "..." } else { line }
}

/// The source of an error that the sandbox raises because a value passes a limit.
#[derive(Debug)]
pub struct OverLimit;

impl Display for OverLimit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("over a limit")
    }
}

impl std::error::Error for OverLimit {}

/// minijinja gives these errors no kind of their own, so only their whole text identifies them. Its version is pinned.
const LIMITS_OF_MINIJINJA: [&str; 5] = [
    "range has too many elements",
    "recursion limit exceeded",
    "repeated sequence is too large",
    "repeated string is too large",
    "template exceeds maximum recursion limits",
];

/// Whether an error means that a template wants too much, rather than that it is wrong.
fn is_over_limit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::OutOfFuel | ErrorKind::WriteFailure)
        || std::error::Error::source(error).is_some_and(|source| source.is::<OverLimit>())
        || error.detail().is_some_and(|detail| LIMITS_OF_MINIJINJA.contains(&detail))
}
