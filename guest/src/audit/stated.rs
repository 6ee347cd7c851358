//! A value from a manifest or a config.

use crate::syntax::Span;

#[derive(Clone, Default)]
pub struct Stated {
    pub text: String,
    pub span: Span,
}

impl Stated {
    /// Whether something fills it in later, as with `${ADDRESS}`.
    pub fn is_unknown(&self) -> bool {
        self.text.contains('$')
    }

    /// Whether it is meant as an IPv4 address, and not as a name.
    pub fn is_numeric(&self) -> bool {
        self.text.contains('.') && self.text.chars().all(|letter| letter.is_ascii_digit() || "./:".contains(letter))
    }
}
