//! The parts of a file that something else fills in before the program reads it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::audit::Program;
use crate::spelling::lists;
use crate::syntax::offset_in;

/// The directives whose values decide what the balancer is. Elsewhere, `<` or `%` may be the program's own syntax.
const DECISIVE: &str =
    "bind server listen proxy_pass state interface priority virtual_router_id unicast_src_ip mcast_src_ip";

/// envsubst's, and those that people make up for sed or for the reader to replace.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{?([A-Z][A-Z0-9_]+)\}?|\$\{([a-z]\w+)\}|\$\(\w+\)|__\w+__|@[A-Z][A-Z0-9_]+@|%[A-Z][A-Z0-9_]+%|<[\w .:-]+>|\[\[ ?[\w.]+ ?\]\]")
        .expect("the pattern is valid")
});

fn is_constant(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase())
        && word.len() > 2
        && word.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_')
}

/// A template engine's first tag on a line. haproxy's log formats have half of one, as in `{%ci}`.
fn engine_mark(code: &str) -> Option<Range<usize>> {
    let tag = |(open, close): (&str, &str)| {
        let start = code.find(open)?;
        Some(start..start + code[start..].find(close)? + close.len())
    };
    [("{{", "}}"), ("{%", "%}"), ("<%", "%>")].into_iter().filter_map(tag).min_by_key(|tag| tag.start)
}

/// Each line's offset, its part before any comment, and the rest.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    text.lines().filter(|line| !line.trim_start().starts_with(['#', '!'])).map(move |line| {
        let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
        (offset_in(text, line), code, comment)
    })
}

pub fn in_manifest(text: &str) -> Option<Range<usize>> {
    lines(text).find_map(|(offset, code, _)| engine_mark(code).map(|mark| offset + mark.start..offset + mark.end))
}

/// The first placeholder in a config.
pub fn in_config(program: Program, text: &str) -> Option<Range<usize>> {
    let definitions = text.lines().filter_map(|line| line.split_once('$')?.1.split_once('='));
    let defined: HashSet<_> = definitions.map(|(name, _)| name).filter(|_| program == Program::Keepalived).collect();
    let in_line = |code: &str, comment: &str| {
        let mut words = code.split_whitespace();
        let (name, value) = (words.next()?, words.next());
        // A line of a list of addresses has no keyword.
        let is_address = program == Program::Keepalived && !name.starts_with(|first: char| first.is_ascii_lowercase());
        if !is_address && !lists(DECISIVE, name) {
            return None;
        }
        let sed = comment.get(1..).and_then(|rest| rest.split_once('#')).filter(|(name, _)| is_constant(name));
        let number = value.filter(|value| matches!(name, "priority" | "virtual_router_id") && is_constant(value));
        // haproxy reads the environment within double quotes, and nginx has variables of its own.
        let bare = if program == Program::Haproxy { code.split('"').next()? } else { code };
        let is_own = |groups: &regex_lite::Captures| match (groups.get(1), groups.get(2)) {
            (_, Some(_)) if program == Program::Nginx => true,
            (upper, lower) => upper.or(lower).is_some_and(|name| defined.contains(name.as_str())),
        };
        let has_mark = bare.contains(['$', '_', '@', '%', '<', '[']) && !code.trim_start().starts_with('~');
        let marked = has_mark.then(|| PLACEHOLDER.captures_iter(bare).find(|groups| !is_own(groups))?.get(0)).flatten();
        (sed.map(|(name, _)| code.len()..code.len() + name.len() + 2))
            .or(number.map(|word| (offset_in(code, word), word.len())).map(|(at, length)| at..at + length))
            .or(marked.map(|found| found.range()))
    };
    lines(text).find_map(|(offset, code, comment)| {
        let found = engine_mark(code).or_else(|| in_line(code, comment))?;
        Some(offset + found.start..offset + found.end)
    })
}

/// Makes each `${X}` and `{{ x }}` of Cluster API a plain word that starts with `$`. Every other byte keeps its place.
///
/// One that has its line to itself stands for any number of lines, and is blanked out.
pub fn masked(text: &str) -> Cow<'_, str> {
    if !text.contains("${") && !text.contains("{{") {
        return text.into();
    }
    let mut masked = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut rest = line;
        while let Some(found) = next_variable(rest) {
            let is_alone = found.len() == line.trim().len();
            masked += &rest[..found.start];
            masked += if is_alone { " " } else { "$" };
            masked.extend(std::iter::repeat_n(if is_alone { ' ' } else { '_' }, found.len() - 1));
            rest = &rest[found.end..];
        }
        masked += rest;
    }
    masked.into()
}

pub fn next_variable(line: &str) -> Option<Range<usize>> {
    let start = line.as_bytes().windows(2).position(|pair| matches!(pair, b"${" | b"{{"))?;
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'}' && depth == 0
    };
    Some(start..start + line[start..].bytes().position(closes)? + 1)
}
