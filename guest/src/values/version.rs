use serde_json::Value as Json;

use super::names::spelled_with;
use super::{Scalar, schema_type};

/// A version such as `v1.33.4+k3s1`.
#[derive(Clone, Debug)]
pub struct Version {
    major: u32,
    minor: u32,
    text: String,
}

impl Version {
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        (self.major, self.minor) >= (major, minor)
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
        let (&[major, minor] | &[major, minor, _]) = &*numbers.collect::<Option<Vec<u32>>>()? else { return None };
        spelled_with(bare, ".-+", 64).then(|| Self { major, minor, text: format!("v{bare}") })
    }

    fn to_json(&self) -> Json {
        self.text.as_str().into()
    }
}
schema_type!(Version, "string");
