//! Tests of how a word is written.

/// Letters, digits and the `other` characters, from one to `longest` of them.
pub fn spelled_with(text: &str, other: &str, longest: usize) -> bool {
    (1..=longest).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || other.as_bytes().contains(&byte))
}

/// Reads the spellings of YAML 1.1, which most of the tools around Kubernetes use.
pub fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_any(["true", "yes", "on", "y"]) { Some(true) } else { is_any(["false", "no", "off", "n"]).then_some(false) }
}

/// The candidate that `word` is most likely a typo of.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    const LONGEST: usize = 64;
    let simplify = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let word = simplify(word.get(..LONGEST).unwrap_or(word));
    let distance = |candidate: &str| {
        let candidate = simplify(candidate);
        let (edits, shorter) = (strsim::osa_distance(&word, &candidate), word.len().min(candidate.len()));
        let is_part = shorter >= 4 && (candidate.contains(&word) || word.contains(&candidate));
        (edits <= (word.len() / 3).max(1) || is_part).then_some(edits)
    };
    candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, best)| best)
}

/// Whether a word is one of several that have a space between them.
pub fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
