//! `policy.severity`.

use std::collections::{BTreeMap, HashSet};

use super::input::invalid_value;
use super::{Rule, changes, cloud, endpoint, hosts, vip};
use crate::document::Level;
use crate::findings::{Finding, Findings, Severity};
use crate::model::Cluster;
use crate::syntax::path::Path;
use crate::values::nearest;
use crate::words::quoted;

impl Rule {
    /// Whether a user may know better than this error, and say so in a policy.
    pub fn may_be_accepted(&self) -> bool {
        [
            &changes::lost_on_takeover::RULE,
            &cloud::missing_kops_rule::RULE,
            &cloud::stale_address::RULE,
            &cloud::unfiltered_balancer::RULE,
            &endpoint::missing_cert_san::RULE,
            &hosts::missing_prefix::RULE,
            &hosts::stranded_clients::RULE,
        ]
        .iter()
        .any(|rule| rule.code == self.code)
    }

    /// `vip-is-host-address` has warnings too, and only those are lowered.
    fn may_be_lowered(&self) -> bool {
        self.may_be_accepted() || self.code == vip::vip_is_host_address::RULE.code
    }
}

fn levels<'c>(cluster: &Cluster<'c>) -> Option<&'c BTreeMap<String, Level>> {
    cluster.document.policy.as_ref()?.severity.as_ref()
}

pub fn is_off(cluster: &Cluster, code: &str) -> bool {
    levels(cluster).and_then(|levels| levels.get(code)) == Some(&Level::Off)
}

pub fn unknown_code(path: impl std::fmt::Display, code: &str) -> Finding {
    let hint = match nearest(code, super::all().map(|rule| rule.code)) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "`kubectl fairlead explain` lists the rules.".into(),
    };
    invalid_value::RULE.finding(path, format!("there is no rule {}", quoted(code)), hint)
}

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let own_codes: HashSet<_> = super::custom::rules(cluster).iter().filter_map(|rule| rule.code.as_deref()).collect();
    for (code, level) in levels(cluster).into_iter().flatten() {
        let path = Path::Key(&Path::Key(&Path::Key(&Path::Root, "policy"), "severity"), code);
        match super::all().find(|rule| rule.code == code) {
            None if own_codes.contains(code.as_str()) => {}
            None => findings.add(unknown_code(path, code)),
            Some(rule) if rule.severity == Severity::Error && *level != Level::Error && !rule.may_be_lowered() => {
                let message = format!("`{code}` cannot be lowered: with that fault, the output would be wrong");
                findings.add(invalid_value::RULE.finding(path, message, "Remove this line."));
            }
            Some(_) => {}
        }
    }
}

/// Raises, lowers and drops findings. A built-in error stays one, unless its rule may be lowered.
pub fn apply_policy(cluster: &Cluster, findings: &mut Findings) {
    let Some(levels) = levels(cluster) else { return };
    let built_in: HashSet<_> = super::all().filter(|rule| !rule.may_be_accepted()).map(|rule| rule.code).collect();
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
