//! Text to trees that remember where each value was written.

pub mod configs;
mod embedded;
pub mod hcl;
pub mod ini;
mod json;
pub mod path;
mod secret_spans;
mod sources;
mod tree;
mod yaml;

pub use embedded::Embedded;
pub use secret_spans::secret_spans;
pub use sources::{Location, Source, Sources, offset_in};
pub use tree::{Entry, Node, Span, Value};

use crate::limits;

/// Why a text gave no tree.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The YAML parser refused the text.
    InvalidYaml,
    /// It breaks another grammar.
    Invalid,
    OverLimit,
}

impl SyntaxError {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), cause: Cause::Invalid }
    }

    pub fn limit(offset: usize, message: impl Into<String>) -> Self {
        Self { cause: Cause::OverLimit, ..Self::new(offset, message) }
    }

    fn yaml(offset: usize, fault: impl std::fmt::Display) -> Self {
        Self { cause: Cause::InvalidYaml, ..Self::new(offset, format!("not valid YAML: {fault}")) }
    }

    #[cold]
    fn too_many(offset: usize) -> Self {
        Self::limit(offset, format!("the input holds more than {} values", limits::VALUES))
    }

    fn too_deep(offset: usize) -> Self {
        Self::limit(offset, format!("values are nested more than {} levels deep", limits::DEPTH))
    }
}

/// How many more values the input may hold.
#[derive(Clone, Copy)]
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(limits::VALUES)
    }
}

impl Budget {
    #[inline(always)]
    pub fn spend(&mut self, values: usize, offset: usize) -> Result<(), SyntaxError> {
        self.0 = self.0.checked_sub(values).ok_or_else(|| SyntaxError::too_many(offset))?;
        Ok(())
    }
}

/// Reads every document of a JSON or YAML text that was written at `origin`. Empty documents are left out.
pub fn parse<'a>(text: &'a str, origin: Span, budget: &mut Budget) -> Result<Vec<Node<'a>>, SyntaxError> {
    let start = text.trim_start();
    if !start.starts_with(['{', '[']) {
        return yaml::parse(text, origin, budget);
    }
    let before = *budget;
    json::parse(text, origin, budget).or_else(|json_error| {
        if json_error.cause == Cause::OverLimit {
            return Err(json_error);
        }
        *budget = before;
        let meant_as_json = start[1..].trim_start().starts_with(['"', '{']);
        yaml::parse(text, origin, budget).map_err(|error| if meant_as_json { json_error } else { error })
    })
}

/// Reads exactly one JSON value, which has no place in a file.
pub fn parse_json(text: &str) -> Result<Node<'_>, SyntaxError> {
    let values = json::parse(text, Span::NONE, &mut Budget::default())?;
    let [value] = <[Node; 1]>::try_from(values).map_err(|_| SyntaxError::new(0, "expected one JSON value"))?;
    Ok(value)
}
