//! What the stages find wrong, before it is given a place in the user's files.

pub mod examples;
pub mod input;
mod list;
mod rule;

pub use list::Findings;
pub use rule::{Rule, RuleSeverity};

use std::borrow::Cow;
use std::fmt::Display;
use std::rc::Rc;

use crate::syntax::Span;
use crate::values::{HostName, Scalar, choice};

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
    /// The one that `path` is in comes first.
    pub hosts: Vec<HostName>,
    /// In a fleet.
    pub cluster: Option<Rc<str>>,
    /// Its place in the input. If this is `Span::NONE`, the place is looked up by `path`.
    pub span: Span,
    /// The path of a field that this fault left without a value. Later findings about that field are dropped.
    pub invalidates: Option<String>,
}

impl Finding {
    pub fn host(self, host: &HostName) -> Self {
        self.hosts([host])
    }

    pub fn hosts<'h>(mut self, hosts: impl IntoIterator<Item = &'h HostName>) -> Self {
        self.hosts.extend(hosts.into_iter().cloned());
        self
    }

    /// For names that have yet to be checked. One that is not valid has a finding of its own.
    pub fn named<'n>(mut self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.hosts.extend(names.into_iter().filter_map(HostName::parse));
        self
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
