use std::fmt;

use serde_json::Value as Json;

use super::{Scalar, written_as_text};

/// A time in milliseconds, written as Kubernetes, haproxy and nginx all understand it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub u32);

const UNITS: [(&str, u32); 5] = [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1_000), ("ms", 1)];

impl Duration {
    /// haproxy counts milliseconds in 31 bits.
    const LONGEST: Duration = Duration(24 * 86_400_000);

    pub const fn seconds(seconds: u32) -> Self {
        Self(seconds.saturating_mul(1_000))
    }
}

impl Scalar for Duration {
    fn hint(_: &str) -> String {
        "Write a time with its unit, such as `500ms`, `2s`, `5m` or `4h`, up to `24d`.".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let (mut total, mut rest) = (0.0, text);
        while !rest.is_empty() {
            let (number, after) = rest.split_at(rest.find(|character: char| character.is_ascii_alphabetic())?);
            let unit = after.split(|character: char| !character.is_ascii_alphabetic()).next()?;
            let (_, milliseconds) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
            total += number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0)? * f64::from(*milliseconds);
            rest = &after[unit.len()..];
        }
        (1.0..=f64::from(Self::LONGEST.0)).contains(&total).then_some(Self(total.round() as u32))
    }

    fn to_json(&self) -> Json {
        self.to_string().into()
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (unit, size) = UNITS.into_iter().find(|(_, size)| self.0.is_multiple_of(*size)).unwrap_or(("ms", 1));
        write!(out, "{}{unit}", self.0 / size)
    }
}
written_as_text!(Duration);
