//! Marks that copying, pasting or saving leave in a file.

use crate::findings::Finding;
use crate::syntax::{Cause, Source};

pub const LONE_CR_HINT: &str = "Its lines end in a lone CR. Save it with LF or CRLF.";

pub fn lone_cr(text: &str) -> Option<usize> {
    text.find('\r').filter(|_| !text.contains('\n'))
}

/// Points a fault at such a mark, if one comes before it. A parser fails some way after the mark, and blames something
/// else. `cause` is absent if the file parses.
pub fn with_paste_hint(fault: Finding, cause: Option<Cause>, source: &Source) -> Finding {
    if cause == Some(Cause::OverLimit) {
        return fault;
    }
    let text = source.text;
    let line_starting =
        |mark| text.lines().map(str::trim_start).find(|line| line.starts_with(mark)).map(|line| source.offset_of(line));
    let marks = [
        (lone_cr(text), LONE_CR_HINT),
        (line_starting("```"), "Remove the Markdown fence around the file."),
        (text.find(":\u{a0}").map(|colon| colon + 1), "This is a no-break space. Replace it with an ordinary one."),
        (
            line_starting("//").filter(|_| cause == Some(Cause::InvalidYaml)),
            "JSON has no comments, and YAML's start with `#`.",
        ),
    ];
    let is_before_fault = |&offset: &usize| {
        let line_start = text[..offset].rfind('\n').unwrap_or(0);
        source.span.slice(line_start, line_start).start <= fault.span.start
    };
    match marks.into_iter().find_map(|(offset, hint)| Some((offset.filter(is_before_fault)?, hint))) {
        Some((offset, hint)) => Finding { hint: hint.into(), span: source.span.slice(offset, offset), ..fault },
        None => fault,
    }
}
