//! The third stage: one rule to a file, with its explanation and its examples beside its check.

pub mod examples;
mod page;
mod policy;
#[cfg(test)]
mod tests;

pub mod custom;

pub use policy::{apply_policy, unknown_code};

use std::fmt::Display;

use crate::findings::{Finding, Findings, Severity};
use crate::model::Cluster;
use crate::syntax::Span;
use examples::Example;

/// Declares a folder's rules, one module each.
macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        $(pub mod $name;)*
        pub const RULES: &[&$crate::rules::Rule] = &[$(&$name::RULE),*];
    };
}
pub(crate) use rules;

pub mod changes;
pub mod cloud;
pub mod endpoint;
pub mod hosted;
pub mod hosts;
pub mod imports;
pub mod input;
pub mod proxy;
pub mod vip;

const GROUPS: &[&[&Rule]] = &[
    input::RULES,
    hosts::RULES,
    endpoint::RULES,
    proxy::RULES,
    vip::RULES,
    hosted::RULES,
    cloud::RULES,
    imports::RULES,
    changes::RULES,
];

pub struct Rule {
    /// Names the fault. It never changes.
    pub code: &'static str,
    /// The most that its findings have, before policy.
    pub severity: Severity,
    /// One sentence.
    pub finds: &'static str,
    /// What would go wrong.
    pub breaks: &'static str,
    pub example: Example,
    /// Absent if another stage is the one that sees the fault.
    pub check: Option<fn(&Cluster, &mut Findings)>,
}

impl Rule {
    /// `message` says what is wrong; `hint` says what to change, as a sentence.
    pub fn finding(&self, path: impl Display, message: impl Into<String>, hint: impl Into<String>) -> Finding {
        Finding {
            code: self.code.into(),
            severity: self.severity,
            path: path.to_string(),
            message: message.into(),
            hint: hint.into(),
            host: None,
            span: Span::NONE,
            spoils: None,
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    GROUPS.iter().flat_map(|group| group.iter().copied())
}

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    all().filter_map(|rule| rule.check).for_each(|check| check(cluster, findings));
    policy::check(cluster, findings);
    custom::check(cluster, findings);
}

/// The checks without which taking a whole balancer down could miss its mark.
pub fn check_for_removal(cluster: &Cluster, findings: &mut Findings) {
    vip::missing_vip::check(cluster, findings);
    cloud::check_for_removal(cluster, findings);
}
