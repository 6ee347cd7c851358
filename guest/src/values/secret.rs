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

    pub fn has_placeholder(text: &str) -> bool {
        text.contains(Self::PLACEHOLDER_START)
    }
}
schema_type!(Secret, "string");
