//! A rule: its code, how much it matters, and the page that explains it.

use std::fmt::Display;

use super::examples::Example;
use super::{Finding, Severity};
use crate::syntax::Span;

pub struct Rule {
    /// Names the fault. It never changes.
    pub code: &'static str,
    pub severity: RuleSeverity,
    /// One sentence.
    pub finds: &'static str,
    /// What would go wrong.
    pub breaks: &'static str,
    pub example: Example,
}

/// The highest severity of a rule's findings, and what a policy may do to it.
#[derive(Clone, Copy, PartialEq)]
pub enum RuleSeverity {
    Note,
    Warning,
    /// A policy may not lower it.
    Error,
    /// A user may know better, so a policy may lower it.
    LowerableError,
    /// Some of its findings are warnings, and a policy may lower those alone.
    ErrorOrWarning,
}

impl Rule {
    pub fn default_severity(&self) -> Severity {
        match self.severity {
            RuleSeverity::Note => Severity::Note,
            RuleSeverity::Warning => Severity::Warning,
            RuleSeverity::Error | RuleSeverity::LowerableError | RuleSeverity::ErrorOrWarning => Severity::Error,
        }
    }

    /// `message` says what is wrong; `hint` says what to change, as a sentence.
    pub fn finding(&self, path: impl Display, message: impl Into<String>, hint: impl Into<String>) -> Finding {
        Finding {
            code: self.code.into(),
            severity: self.default_severity(),
            path: path.to_string(),
            message: message.into(),
            hint: hint.into(),
            hosts: Vec::new(),
            span: Span::NONE,
            cluster: None,
            invalidates: None,
        }
    }

    /// In Markdown.
    pub fn page(&self) -> String {
        self.page_at_level(1)
    }

    pub fn page_at_level(&self, level: usize) -> String {
        let Rule { code, finds, breaks, example, .. } = self;
        let severity = self.default_severity();
        let lowering = if self.severity == RuleSeverity::LowerableError { ", which a policy may lower" } else { "" };
        let mut page = format!("{} {code}\n\nSeverity: {severity}{lowering}. {finds}\n\n{breaks}\n", "#".repeat(level));
        let command = if example.op == "render" { String::new() } else { format!(", for `{}`", example.op) };
        let mut show = |title: &str, text: String| {
            page += &format!("\n{title}:\n\n```{}\n{}\n```\n", example.language, text.trim_end_matches('\n'));
        };
        if example.op == "diff" {
            show("Before", example.text(&[]));
        }
        show(&format!("Bad{command}"), example.text(example.bad));
        show("Good", example.text(example.good));
        page
    }
}
