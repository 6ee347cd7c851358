//! Recognises passwords and keys by the names of their fields, so that no message, excerpt or imported document shows one.

pub mod passwords;

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "***";

/// Whether a field of this name, or of this name mistyped, may hold a secret.
pub fn is_secret_key(key: &str) -> bool {
    const PARTS: [&str; 10] =
        ["pass", "pwd", "secret", "token", "privatekey", "keydata", "apikey", "accesskey", "psk", "bgppeers"];
    const HARMLESS_PARTS: [&str; 6] = ["passthrough", "passive", "bypass", "compass", "path", "secretname"];
    const LONGEST: usize = 64;
    let letters = key.chars().filter(char::is_ascii_alphabetic).take(LONGEST);
    let word: String = letters.map(|letter| letter.to_ascii_lowercase()).collect();
    let mistyped = |secret: &&str| word.len().abs_diff(secret.len()) <= 2 && strsim::osa_distance(&word, secret) <= 2;
    !HARMLESS_PARTS.iter().any(|part| word.contains(part))
        && (PARTS.iter().any(|part| word.contains(part))
            || matches!(&*word, "key" | "keys" | "auth" | "private" | "shared")
            || ["password", "authpass", "privatekey"].iter().any(mistyped))
}

/// Whether what follows this word is a password even with no colon between: in a config, or where the colon was forgotten.
pub fn is_password_word(word: &str) -> bool {
    let word = word.trim_end_matches('-').as_bytes();
    let ends_with =
        |end: &str| word.len() >= end.len() && word[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes());
    word == b"auth" || ["password", "passwd", "authpass", "_pass", "_token"].into_iter().any(ends_with)
}

pub fn is_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY") || text.contains("PuTTY-User-Key-File")
}

/// The values that follow `password:` and the like in one line, whatever its format.
/// If the line may be malformed, a value's end cannot be trusted and it runs to the end of the line.
pub fn in_line(line: &str, well_formed: bool) -> Vec<Range<usize>> {
    let is_key_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(start) = line[at..].find(is_key_part).map(|offset| at + offset) {
        at = line[start..].find(|character| !is_key_part(character)).map_or(line.len(), |offset| start + offset);
        let after = line[at..].trim_start_matches(['"', '\'', ' ', '\t']);
        let is_enough = |rest: &&str| !well_formed || (!rest.is_empty() && is_password_word(&line[start..at]));
        let assigned = after.strip_prefix([':', '=']).or(Some(&line[at..]).filter(is_enough));
        let Some(value) = assigned.map(str::trim_start).filter(|_| is_secret_key(&line[start..at])) else { continue };
        // Where the `=` was lost, the value may be the end of this very word.
        let is_fused = !after.starts_with([':', '=']) && !is_password_word(&line[start..at]);
        let value_start = if is_fused { start } else { line.len() - value.len() };
        at = if well_formed { value_start + value_length(value) } else { line.len() };
        found.push(value_start..at);
    }
    found
}

fn value_length(value: &str) -> usize {
    let Some(quote) = value.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        return value.find(", ").unwrap_or(value.len());
    };
    let closes = |at: &usize| {
        !value[..*at].ends_with('\\') && value[at + 1..].chars().next().is_none_or(|next| ",}] \t".contains(next))
    };
    value.match_indices(quote).skip(1).map(|(at, _)| at).find(closes).map_or(value.len(), |at| at + 1)
}

/// A value made fit to repeat in a message: its first line, short, and without anything that looks secret.
pub fn scrub(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 80;
    if is_private_key(text) {
        return MASK.into();
    }
    let line = text.lines().next().unwrap_or_default();
    // Search beyond the part that is shown: a password in a URL is recognised only by the `@` after it.
    let hidden = passwords::find(&line[..line.floor_char_boundary(50 * LONGEST)]).into_iter().next();
    let line = &line[..line.floor_char_boundary(LONGEST)];
    let login = line.find('@').filter(|at| line[..*at].contains(':'));
    let hidden =
        in_line(line, true).into_iter().chain(hidden).map(|secret| secret.start).filter(|at| *at <= line.len());
    match (hidden.min(), login) {
        (Some(start), _) => format!("{}{MASK}", &line[..start]).into(),
        (None, Some(at)) => format!("{MASK}{}", &line[at..]).into(),
        (None, None) if line.len() < text.trim_end().len() => format!("{line}...").into(),
        (None, None) => line.into(),
    }
}
