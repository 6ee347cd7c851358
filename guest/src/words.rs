//! Small pieces of English for messages.

use std::fmt::Display;

use crate::secrets;
use crate::spelling::nearest;

/// A user's text in backticks, safe to show.
pub fn quoted(text: &str) -> String {
    let printable = |character: char| if character.is_control() { char::REPLACEMENT_CHARACTER } else { character };
    format!("`{}`", secrets::scrub(text).chars().map(printable).collect::<String>())
}

/// The first `most` items with commas between, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A few hosts or other things by name.
pub fn names(items: impl IntoIterator<Item = impl Display>) -> String {
    some_of(items, 5)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "Did you mean ...?" if a candidate is near, and the candidates otherwise.
pub fn suggest(word: &str, candidates: &[&str]) -> String {
    match nearest(word, candidates.iter().copied()) {
        Some(candidate) => format!("Did you mean `{candidate}`?"),
        None => format!("Use one of: {}.", some_of(candidates.iter(), 20)),
    }
}
