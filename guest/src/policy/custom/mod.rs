//! The user's own rules.

mod compile;
mod evaluate;
mod fields;

use std::collections::HashSet;

use super::catalogue;
use crate::document::CustomRule;
use crate::findings::input::{invalid_value, limit_exceeded, missing_field};
use crate::findings::{Finding, Findings};
use crate::limits;
use crate::model::Cluster;
use evaluate::Evaluator;

/// Also checks the user's templates, so that a broken one is reported beside the errors that stop rendering.
pub fn check(cluster: &Cluster, findings: &mut Findings) {
    crate::templates::check(cluster, findings);
    let rules = cluster.document.custom_rules();
    if rules.is_empty() {
        return;
    }
    if rules.iter().flat_map(CustomRule::texts).map(|(_, text)| text.0.len()).sum::<usize>() > limits::SOURCE_BYTES {
        let message = format!("the rules have more than {} KiB of text", limits::SOURCE_BYTES >> 10);
        return findings.add(limit_exceeded::RULE.finding("policy.rules", message, "Use fewer or shorter rules."));
    }
    let (mut evaluator, mut codes) = (Evaluator::new(cluster), HashSet::new());
    for (index, rule) in rules.iter().enumerate() {
        let path = format!("policy.rules[{index}]");
        let faults = [fault_in_code(rule, &path, &mut codes), rule.assert.is_none().then(|| missing(&path, "assert"))];
        match faults {
            [None, None] if !findings.is_invalid(&format!("{path}.for")) => evaluator.apply(rule, &path, findings),
            faults => faults.into_iter().flatten().for_each(|fault| findings.add(fault)),
        }
    }
}

fn missing(path: &str, field: &str) -> Finding {
    let hint = "A rule needs a `code` and an `assert`, as in `{code: few-hosts, assert: \"hosts | length < 50\"}`.";
    missing_field::RULE.finding(format!("{path}.{field}"), format!("`{path}` has no `{field}`"), hint)
}

fn fault_in_code<'r>(rule: &'r CustomRule, path: &str, taken: &mut HashSet<&'r str>) -> Option<Finding> {
    let Some(code) = rule.code.as_deref() else { return Some(missing(path, "code")) };
    let message = if catalogue::all().any(|built_in| built_in.code == code) {
        format!("`{code}` is the code of a built-in rule")
    } else if !taken.insert(code) {
        format!("two rules have the code `{code}`")
    } else {
        return None;
    };
    let hint = "Choose another code. To change how much a rule matters, use `policy.severity`.";
    Some(invalid_value::RULE.finding(format!("{path}.code"), message, hint))
}
