use super::schema_type;

/// A password. It has no `Display` and no `Debug`, so it cannot slip into a message.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    const PLACEHOLDER_START: &str = "<secret:";

    pub fn new(text: &str) -> Self {
        Self(text.into())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// What `import` writes in a secret's place.
    pub fn placeholder(name: impl std::fmt::Display) -> String {
        format!("{}{name}>", Self::PLACEHOLDER_START)
    }

    /// The text with `word` in the place of each placeholder.
    pub fn fill_placeholders(text: &str, word: &str) -> String {
        let mut parts = text.split(Self::PLACEHOLDER_START);
        let first = parts.next().unwrap_or_default();
        let rest = parts.flat_map(|part| [word, part.split_once('>').map_or(part, |(_, after)| after)]);
        [first].into_iter().chain(rest).collect()
    }

    pub fn has_placeholder(text: &str) -> bool {
        text.contains(Self::PLACEHOLDER_START)
    }
}
schema_type!(Secret, "string");
