//! What the stages find wrong, before it is given a place in the user's files.

pub mod examples;
pub mod input;
mod rule;

pub use rule::{Rule, RuleSeverity};

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;

use crate::syntax::Span;
use crate::values::{HostName, choice};

choice! {
    /// How much a diagnostic matters. Only an error stops rendering.
    pub enum Severity {
        Note = "note",
        Warning = "warning",
        Error = "error",
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Cow<'static, str>,
    pub severity: Severity,
    pub path: String,
    pub message: String,
    pub hint: String,
    pub host: Option<HostName>,
    /// Its place in the input. If this is `Span::NONE`, the place is looked up by `path`.
    pub span: Span,
    /// The path of a field that this fault left without a value. Later findings about that field are dropped.
    pub invalidates: Option<String>,
}

impl Finding {
    pub fn host(self, host: &HostName) -> Self {
        Self { host: Some(host.clone()), ..self }
    }

    pub fn span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn invalidates(self, path: impl Display) -> Self {
        Self { invalidates: Some(path.to_string()), ..self }
    }
}

#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    invalid_fields: HashSet<String>,
}

impl Findings {
    /// Adds a finding, unless it only follows from an earlier one: a mistyped address is not also a missing one.
    pub fn add(&mut self, finding: Finding) {
        if finding.invalidates.is_none() && self.is_invalid(&finding.path) {
            return;
        }
        self.invalid_fields.extend(finding.invalidates.clone());
        self.list.push(finding);
    }

    /// Whether the field at a path, or one of its parents, could not be read.
    pub fn is_invalid(&self, path: &str) -> bool {
        let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        !self.invalid_fields.is_empty() && ends.any(|end| self.invalid_fields.contains(&path[..end]))
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|finding| finding.severity == Severity::Error)
    }

    pub fn has(&self, code: &str) -> bool {
        self.list.iter().any(|finding| finding.code == code)
    }

    /// Whether a field that `is_wanted` could not be read.
    pub fn any_invalid(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.invalid_fields.iter().any(|path| is_wanted(path))
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut Finding) -> bool) {
        self.list.retain_mut(keep);
        self.invalid_fields = self.list.iter().filter_map(|finding| finding.invalidates.clone()).collect();
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.list
    }
}
