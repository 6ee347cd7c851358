//! The checked values of a document. Text that became one of these is safe in any config, YAML file or script.

mod address;
mod duration;
mod host_set;
mod names;
mod numbers;
mod secret;
mod version;

pub use address::{AddressRange, HostAddress, Subnet, socket, split_url, url, usability};
pub use duration::Duration;
pub use host_set::HostSet;
pub(crate) use names::checked_text;
pub use names::{
    AbsolutePath, CertName, ClusterName, DnsLabel, Domain, EnvName, HostName, Identifier, Image, LabelKey, LabelValue,
    ObjectName, Quantity, Registry, ServerName, UrlPath,
};
pub use numbers::{AsNumber, Bounded, Mode, Port, PortRange};
pub use secret::Secret;
pub use version::Version;

use serde_json::Value as Json;

/// A value that is written as one word or number.
pub trait Scalar: Sized {
    /// Whether its alphabet leaves room for a password, as in a URL.
    const MAY_HOLD_PASSWORD: bool = false;

    /// What to write instead of a text that is not one, as a sentence.
    fn hint(text: &str) -> String;

    fn parse(text: &str) -> Option<Self>;

    /// The usual spelling.
    fn to_json(&self) -> Json;
}

/// Each of a few items once, in their order.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}

/// Free text.
impl Scalar for String {
    const MAY_HOLD_PASSWORD: bool = true;

    fn hint(_: &str) -> String {
        "Write it as text.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }

    fn to_json(&self) -> Json {
        self.as_str().into()
    }
}

/// Declares an enum that is written as one of some words, in any letter case. Further words are other spellings.
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub enum $name { $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+ }

        impl $name {
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(self.word())
            }
        }

        impl $crate::values::Scalar for $name {
            fn hint(text: &str) -> String {
                $crate::words::suggest(text, &[$($word),+])
            }

            fn parse(text: &str) -> Option<Self> {
                const SPELLINGS: &[(&str, $name)] = &[$(($word, $name::$variant), $(($alias, $name::$variant),)*)+];
                let is_spelled = |word: &str| word.len() == text.len() && (word == text || word.eq_ignore_ascii_case(text));
                SPELLINGS.iter().find(|(word, _)| is_spelled(word)).map(|(_, value)| *value)
            }

            fn to_json(&self) -> serde_json::Value {
                self.word().into()
            }
        }
    };
}
pub(crate) use choice;

/// Makes a type that has `Display` serialise, and appear in the schema, as that text.
macro_rules! written_as_text {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        $crate::values::schema_type!($name, "string");
    };
}
pub(crate) use written_as_text;

macro_rules! schema_type {
    ($name:ident, $type:tt) => {
        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": $type})
            }
        }
    };
}
pub(crate) use schema_type;
