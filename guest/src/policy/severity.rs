//! `policy.severity`.

use std::collections::{BTreeMap, HashSet};

use super::catalogue;
use crate::document::Level;
use crate::findings::input::invalid_value;
use crate::findings::{Finding, Findings, RuleSeverity, Severity};
use crate::model::Cluster;
use crate::spelling::nearest;
use crate::syntax::path::Path;
use crate::words::quoted;

pub fn levels<'c>(cluster: &Cluster<'c>) -> Option<&'c BTreeMap<String, Level>> {
    cluster.document.policy.as_ref()?.severity.as_ref()
}

pub fn is_off(cluster: &Cluster, code: &str) -> bool {
    levels(cluster).and_then(|levels| levels.get(code)) == Some(&Level::Off)
}

pub fn unknown_code(path: impl std::fmt::Display, code: &str) -> Finding {
    let hint = match nearest(code, catalogue::all().map(|rule| rule.code)) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "`kubectl fairlead explain` lists the rules.".into(),
    };
    invalid_value::RULE.finding(path, format!("there is no rule {}", quoted(code)), hint)
}

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let own_codes: HashSet<_> =
        cluster.document.custom_rules().iter().filter_map(|rule| rule.code.as_deref()).collect();
    for (code, level) in levels(cluster).into_iter().flatten() {
        let path = Path::Key(&Path::Key(&Path::Key(&Path::Root, "policy"), "severity"), code);
        match catalogue::all().find(|rule| rule.code == code) {
            None if own_codes.contains(code.as_str()) => {}
            None => findings.add(unknown_code(path, code)),
            Some(rule) if rule.severity == RuleSeverity::Error && *level != Level::Error => {
                let message = format!("`{code}` cannot be lowered: with that fault, the output would be wrong");
                findings.add(invalid_value::RULE.finding(path, message, "Remove this line."));
            }
            Some(_) => {}
        }
    }
}

/// Raises, lowers and drops findings. A built-in error stays one, unless its rule may be lowered.
pub fn apply(levels: &BTreeMap<String, Level>, findings: &mut Findings) {
    let built_in: HashSet<_> =
        catalogue::all().filter(|rule| rule.severity != RuleSeverity::LowerableError).map(|rule| rule.code).collect();
    findings.retain(|finding| {
        let is_fixed = finding.severity == Severity::Error && built_in.contains(&*finding.code);
        finding.severity = match levels.get(&*finding.code).filter(|_| !is_fixed) {
            None => finding.severity,
            Some(Level::Error) => Severity::Error,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Note) => Severity::Note,
            Some(Level::Off) => return false,
        };
        true
    });
}
