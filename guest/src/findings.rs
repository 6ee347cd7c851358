//! What the stages find wrong, before it is given a place in the user's files.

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
    /// Where it was written, if looking up `path` would not tell.
    pub span: Span,
    /// The field whose value is unknown because of this fault.
    pub spoils: Option<String>,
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

    pub fn spoils(self, path: impl Display) -> Self {
        Self { spoils: Some(path.to_string()), ..self }
    }
}

#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    spoiled: HashSet<String>,
}

impl Findings {
    /// Adds a finding, unless it only follows from an earlier one: a mistyped address is not also a missing one.
    pub fn add(&mut self, finding: Finding) {
        if finding.spoils.is_none() && self.is_spoiled(&finding.path) {
            return;
        }
        self.spoiled.extend(finding.spoils.clone());
        self.list.push(finding);
    }

    /// Whether the field at a path, or one around it, could not be read.
    pub fn is_spoiled(&self, path: &str) -> bool {
        let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        !self.spoiled.is_empty() && ends.any(|end| self.spoiled.contains(&path[..end]))
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|finding| finding.severity == Severity::Error)
    }

    pub fn has(&self, code: &str) -> bool {
        self.list.iter().any(|finding| finding.code == code)
    }

    /// Whether a field that `is_wanted` could not be read.
    pub fn any_spoiled(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.spoiled.iter().any(|path| is_wanted(path))
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut Finding) -> bool) {
        self.list.retain_mut(keep);
        self.spoiled = self.list.iter().filter_map(|finding| finding.spoils.clone()).collect();
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.list
    }
}
