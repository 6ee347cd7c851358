//! Marks that copying, pasting or saving leave in a file.

use crate::findings::Finding;
use crate::rules::input::limit_exceeded;
use crate::syntax::Source;

/// Parsers stumble somewhere after these, and name something else.
pub fn with_slip(fault: Finding, source: &Source) -> Finding {
    let (text, start) = (source.text, |line: &str| line.as_ptr().addr() - source.text.as_ptr().addr());
    let line_starting = |mark| text.lines().map(str::trim_start).find(|line| line.starts_with(mark)).map(start);
    let slips = [
        (text.find('\r').filter(|_| !text.contains('\n')), "Its lines end in a lone CR. Save it with LF or CRLF."),
        (line_starting("```"), "Remove the Markdown fence around the file."),
        (text.find(":\u{a0}").map(|colon| colon + 1), "This is a no-break space. Replace it with an ordinary one."),
        (
            line_starting("//").filter(|_| fault.message.contains("YAML")),
            "JSON has no comments, and YAML's start with `#`.",
        ),
    ];
    // One on a later line than the fault is not its cause.
    let is_cause = |&offset: &usize| {
        let line_start = text[..offset].rfind('\n').unwrap_or(0);
        source.span.slice(line_start, line_start).start <= fault.span.start
    };
    match slips.into_iter().find_map(|(offset, hint)| Some((offset.filter(is_cause)?, hint))) {
        Some((offset, hint)) if fault.code != limit_exceeded::RULE.code => {
            Finding { hint: hint.into(), span: source.span.slice(offset, offset), ..fault }
        }
        _ => fault,
    }
}
