//! Numbers with bounds, and booleans.

use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;

use super::{Scalar, schema_type, written_as_text};
use crate::spelling::boolean;

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Bounded<const MIN: u32, const MAX: u32>(pub u32);

pub type Port = Bounded<1, 65535>;

impl Port {
    /// Whether only root may bind it.
    pub fn is_privileged(self) -> bool {
        self.0 < 1024
    }
}
pub type AsNumber = Bounded<1, { u32::MAX }>;

impl<const MIN: u32, const MAX: u32> Scalar for Bounded<MIN, MAX> {
    fn hint(text: &str) -> String {
        if has_leading_zero(text) {
            return "Leave out the leading zero: some programs would read the number as octal.".into();
        }
        format!("Write a whole number from {MIN} to {MAX}.")
    }

    fn parse(text: &str) -> Option<Self> {
        let number = text.strip_suffix(".0").unwrap_or(text).parse().ok()?;
        ((MIN..=MAX).contains(&number) && !has_leading_zero(text)).then_some(Self(number))
    }

    fn to_json(&self) -> Json {
        self.0.into()
    }
}

fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}

impl<const MIN: u32, const MAX: u32> fmt::Display for Bounded<MIN, MAX> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
impl<const MIN: u32, const MAX: u32> schemars::JsonSchema for Bounded<MIN, MAX> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Whole{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX})
    }
}

/// One port, or `FIRST-LAST` with both ends included.
#[derive(Clone, Copy, Debug)]
pub struct PortRange {
    pub first: Port,
    pub last: Port,
}

impl PortRange {
    pub fn ports(self) -> impl Iterator<Item = Port> {
        (self.first.0..=self.last.0).map(Bounded)
    }
}

impl Scalar for PortRange {
    fn hint(_: &str) -> String {
        "Write a port such as `30002`, or a rising range such as `30002-30011`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let range = Self { first: Port::parse(first.trim())?, last: Port::parse(last.trim())? };
        (range.first <= range.last).then_some(range)
    }

    fn to_json(&self) -> Json {
        if self.first == self.last { self.first.to_json() } else { format!("{}-{}", self.first, self.last).into() }
    }
}
schema_type!(PortRange, ["integer", "string"]);

/// A file's permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u16);

impl Mode {
    pub const PRIVATE: Mode = Mode(0o600);
    pub const READABLE: Mode = Mode(0o644);
    pub const EXECUTABLE: Mode = Mode(0o755);
}

impl fmt::Display for Mode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:04o}", self.0)
    }
}
written_as_text!(Mode);

impl Scalar for bool {
    fn hint(_: &str) -> String {
        "Write `true` or `false`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        boolean(text)
    }

    fn to_json(&self) -> Json {
        (*self).into()
    }
}
