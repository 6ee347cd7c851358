use serde_json::Value as Json;

use super::{Scalar, schema_type};
use crate::spelling::spelled_with;

/// A version such as `v1.33.4+k3s1`.
#[derive(Clone, Debug)]
pub struct Version {
    major: u32,
    minor: u32,
    patch: u32,
    text: String,
}

impl Version {
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        (self.major, self.minor) >= (major, minor)
    }

    pub fn numbers(&self) -> [u32; 3] {
        [self.major, self.minor, self.patch]
    }

    /// What follows the numbers, such as `+k3s1`.
    pub fn suffix(&self) -> &str {
        self.text.find(['-', '+']).map_or("", |at| &self.text[at..])
    }
}

impl Scalar for Version {
    fn hint(_: &str) -> String {
        "Write a version such as `v1.33.4` or `v1.33.4+k3s1`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let bare = text.strip_prefix(['v', 'V']).unwrap_or(text);
        let numbers = bare.split(['-', '+']).next()?.split('.').map(|number| number.parse().ok());
        let numbers = numbers.collect::<Option<Vec<u32>>>()?;
        let (&[major, minor] | &[major, minor, _]) = &*numbers else { return None };
        let patch = numbers.get(2).copied().unwrap_or_default();
        spelled_with(bare, ".-+", 64).then(|| Self { major, minor, patch, text: format!("v{bare}") })
    }

    fn to_json(&self) -> Json {
        self.text.as_str().into()
    }
}
schema_type!(Version, "string");
