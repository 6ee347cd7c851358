//! The findings of one request. Each rule lists only so many, and counts the rest.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::{Finding, Rule, Severity};
use crate::limits;
use crate::syntax::Span;
use crate::values::HostName;

/// A code and a severity.
type Kind = (Cow<'static, str>, u8);

#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    /// How many of each kind were found, listed or not.
    found: HashMap<Kind, usize>,
    /// For each kind that has too many: a finding that stands for the rest, and the kind. A policy may change the first.
    overflows: Vec<(Finding, Kind)>,
    invalid_fields: HashSet<String>,
    /// Whether more fields are invalid than are listed, so that no field can be trusted.
    is_flooded: bool,
    /// The ends of the paths whose values are not used.
    ignored: Vec<&'static str>,
}

impl Findings {
    /// Adds a finding, unless it only follows from an earlier one: a mistyped address is not also a missing one.
    pub fn add(&mut self, finding: Finding) {
        let follows = finding.invalidates.is_none() && self.is_invalid(&finding.path);
        if follows || self.ignored.iter().any(|end| finding.path.ends_with(end)) {
            return;
        }
        if self.count_if_full(finding.code.clone(), finding.severity, &finding.hosts) {
            self.is_flooded |= finding.invalidates.is_some() && finding.severity == Severity::Error;
            return;
        }
        *self.found.entry((finding.code.clone(), finding.severity as u8)).or_default() += 1;
        self.invalid_fields.extend(finding.invalidates.clone());
        self.list.push(finding);
    }

    /// Counts one more finding if its rule has listed enough, so that the caller need not make it.
    pub fn count_if_full(&mut self, code: Cow<'static, str>, severity: Severity, hosts: &[HostName]) -> bool {
        let kind = (code, severity as u8);
        let Some(found) = self.found.get_mut(&kind).filter(|found| **found >= limits::FINDINGS_OF_A_RULE) else {
            return false;
        };
        *found += 1;
        if *found == limits::FINDINGS_OF_A_RULE + 1 {
            let rest = Finding {
                code: kind.0.clone(),
                severity,
                path: String::new(),
                message: String::new(),
                hint: "Mend those that are listed, and check again.".into(),
                hosts: Vec::new(),
                span: Span::NONE,
                cluster: None,
                invalidates: None,
            };
            self.overflows.push((rest, kind.clone()));
        }
        let rests = self.overflows.iter_mut().filter(|(_, own)| !hosts.is_empty() && *own == kind);
        rests.for_each(|(rest, _)| rest.hosts.extend_from_slice(hosts));
        true
    }

    /// The same for a field that cannot be read, once that can no longer change the verdict.
    pub fn count_if_flooded(&mut self, rule: &Rule) -> bool {
        self.is_flooded && self.count_if_full(rule.code.into(), Severity::Error, &[])
    }

    /// From now on, drops the findings about fields whose paths have one of these ends.
    pub fn ignore(&mut self, ends: Vec<&'static str>) {
        self.ignored = ends;
    }

    /// Whether the field at a path, or one of its parents, could not be read.
    pub fn is_invalid(&self, path: &str) -> bool {
        let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
        self.is_flooded
            || (!self.invalid_fields.is_empty() && ends.any(|end| self.invalid_fields.contains(&path[..end])))
    }

    /// Whether a field that `is_wanted` could not be read.
    pub fn any_invalid(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.is_flooded || self.invalid_fields.iter().any(|path| is_wanted(path))
    }

    pub fn has_errors(&self) -> bool {
        let rest = self.overflows.iter().map(|(rest, _)| rest);
        self.list.iter().chain(rest).any(|finding| finding.severity == Severity::Error)
    }

    pub fn has(&self, code: &str) -> bool {
        self.list.iter().any(|finding| finding.code == code)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut Finding) -> bool) {
        self.list.retain_mut(&mut keep);
        self.overflows.retain_mut(|(rest, _)| keep(rest));
        self.invalid_fields = self.list.iter().filter_map(|finding| finding.invalidates.clone()).collect();
    }

    pub fn change(&mut self, change: impl FnMut(&mut Finding)) {
        self.list.iter_mut().chain(self.overflows.iter_mut().map(|(rest, _)| rest)).for_each(change);
    }

    /// Takes over the findings of another input.
    pub fn append(&mut self, other: Self) {
        self.extend(other.into_vec());
    }

    /// Adds findings that have been limited already.
    pub fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.list.extend(findings);
    }

    pub fn into_vec(mut self) -> Vec<Finding> {
        for (rest, kind) in self.overflows {
            let more = self.found[&kind] - limits::FINDINGS_OF_A_RULE;
            let message = format!("{}this rule finds {more} more", rest.message);
            self.list.push(Finding { message, ..rest });
        }
        self.list
    }
}
