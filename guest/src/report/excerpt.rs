//! Diagnostics as rustc prints them, with the user's own line underlined and its secrets masked.

use std::collections::HashMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::findings::Severity;
use crate::response::Diagnostic;
use crate::secrets::{self, passwords};
use crate::syntax::{self, Budget, Source, Sources, Span};
use crate::words::count;

/// Later diagnostics name their place without showing it.
const MOST_EXCERPTS: usize = 200;
/// A longer line, as in minified JSON, is not shown.
const LONGEST_LINE: usize = 4_000;
/// How far before a line a secret that reaches into it may have begun.
const LOOK_BACK: usize = 64 << 10;

pub fn render_all(diagnostics: &[Diagnostic], sources: &Sources, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    let mut known_secrets = HashMap::new();
    let mut text = String::new();
    for (at, diagnostic) in diagnostics.iter().enumerate() {
        let line = sources.find(diagnostic.span).filter(|_| at < MOST_EXCERPTS).and_then(|(source, start, end)| {
            let secrets = known_secrets.entry(source.span.start).or_insert_with(|| secrets_of(source));
            masked_line(source, start..end, secrets.as_deref())
        });
        text += &renderer.render(&[group(diagnostic, line)]);
        text += "\n\n";
    }
    text + &tally(diagnostics)
}

fn group(diagnostic: &Diagnostic, line: Option<(String, Range<usize>)>) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let group = Group::with_title(level.primary_title(printable(&diagnostic.message)).id(&diagnostic.code));
    let group = match (&diagnostic.location, line) {
        (Some(at), Some((line, range))) => group.element(
            Snippet::source(line)
                .path(one_line(&at.source))
                .line_start(at.line as usize)
                .annotation(AnnotationKind::Primary.span(range)),
        ),
        (Some(at), None) => {
            group.element(Origin::path(one_line(&at.source)).line(at.line as usize).char_column(at.column as usize))
        }
        (None, _) if diagnostic.path.is_empty() => group,
        (None, _) => group.element(Origin::path(&diagnostic.path)),
    };
    group.element(Level::HELP.message(printable(&diagnostic.hint)))
}

/// Keeps a file's bytes from being a terminal's commands.
pub fn printable(text: &str) -> String {
    text.replace(is_command, "\u{fffd}")
}

fn is_command(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
}

/// A line end in it could pass for a diagnostic of its own.
pub fn one_line(name: &str) -> String {
    printable(name).replace('\n', "\u{fffd}")
}

fn tally(diagnostics: &[Diagnostic]) -> String {
    let of = |severity: Severity| {
        let number = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        (number > 0).then(|| count(number, severity.word()))
    };
    let parts: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(of).collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!("{}. `kubectl fairlead explain CODE` tells more.\n", parts.join(", "))
    }
}

/// Where a file's secrets are, if it is JSON or YAML that parses.
fn secrets_of(source: &Source) -> Option<Vec<Span>> {
    let documents = syntax::parse(source.text, source.span, &mut Budget::default()).ok()?;
    let mut found = Vec::new();
    documents.iter().for_each(|document| syntax::secret_spans(document, &mut found));
    documents.iter().all(|document| document.raw().is_none()).then_some(found)
}

/// The line that holds `range`, and the range in it. A masked character is a star, so columns stay as they are.
fn masked_line(source: &Source, range: Range<usize>, known: Option<&[Span]>) -> Option<(String, Range<usize>)> {
    let start = source.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let line = source.text[start..].lines().next().filter(|line| line.len() <= LONGEST_LINE)?;
    let mut hidden = secrets::in_line(line, known.is_some());
    let before = &source.text[source.text.floor_char_boundary(start.saturating_sub(LOOK_BACK))..start];
    // A variable's name may be on the line before its value.
    let from = source.text[..start.saturating_sub(1)].rfind('\n').map_or(0, |at| at + 1);
    let from = if start - from <= LONGEST_LINE { from } else { start };
    let by_content = passwords::find(&unescaped(&source.text[from..start + line.len()])).into_iter();
    hidden.extend(
        by_content.map(|found| (from + found.start).saturating_sub(start)..(from + found.end).saturating_sub(start)),
    );
    if follows_secret_name(before) || may_hold_peers(&source.text[from..start], line) {
        return None;
    }
    match known {
        Some(spans) => {
            let offset = |at: u32| ((at - source.span.start) as usize).saturating_sub(start);
            hidden.extend(
                spans
                    .iter()
                    .map(|span| offset(span.start)..offset(span.end))
                    .filter(|span| span.start < line.len() && span.end > 0),
            );
        }
        None if may_continue_secret(before, line) => return None,
        None => {}
    }
    let mask = |(at, character): (usize, char)| match character {
        _ if hidden.iter().any(|span| span.contains(&at)) => '*',
        _ if is_command(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let masked: String = line.char_indices().map(mask).collect();
    let moved =
        |at: usize| masked.chars().take(line[..(at - start).min(line.len())].chars().count()).map(char::len_utf8).sum();
    let range = moved(range.start)..moved(range.end);
    Some((masked, range))
}

/// Undoes the escapes of a quoted string, as far as that keeps every other byte in its place.
fn unescaped(text: &str) -> String {
    text.replace("\\n", " \n").replace("\\t", "  ").replace("\\\"", " \"")
}

/// kube-vip's list of BGP peers has passwords in it, with nothing to mark them but the variable's or the flag's name.
fn may_hold_peers(previous: &str, line: &str) -> bool {
    let names = |text: &str, words: [&str; 2]| words.iter().any(|word| text.contains(word));
    let is_variable = [previous, line].iter().any(|text| names(text, ["bgp_peers", "bgp_peerpass"]));
    (is_variable && line.contains("value"))
        || [previous, line].iter().any(|text| names(text, ["--bgppeers", "--peerPass"]))
}

/// Whether the last word of a text is a secret's name, so that its value may come next.
fn follows_secret_name(before: &str) -> bool {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    before
        .trim_end_matches(|last| !is_word(last))
        .rsplit(|part| !is_word(part))
        .next()
        .is_some_and(secrets::is_password_word)
}

/// Without a tree, a line is suspect if it is inside a key's armour, or nested under or next after a secret's name.
fn may_continue_secret(before: &str, line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let in_armour = before.rfind("-----BEGIN").is_some_and(|begin| !before[begin..].contains("-----END"));
    let mut earlier = before.lines().rev().filter(|earlier| !earlier.trim().is_empty());
    let leaves_quote_open = |earlier: &str| ['"', '\''].iter().any(|&quote| earlier.matches(quote).count() % 2 == 1);
    let previous = earlier.clone().next().filter(|previous| leaves_quote_open(previous));
    let parent = earlier.find(|earlier| indent(earlier) < indent(line));
    let names_secret =
        |earlier: &str| !secrets::in_line(earlier, false).is_empty() || earlier.trim_end().ends_with("data:");
    in_armour
        || secrets::is_private_key(line)
        || line.contains('&')
        || previous.into_iter().chain(parent).any(names_secret)
}
