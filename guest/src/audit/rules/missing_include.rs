use super::examples::{KEEPALIVED, config};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "missing-include",
    severity: RuleSeverity::Warning,
    finds: "An `include` whose files were not given. One that can hold nothing of the API's, as in nginx's `http`, \
        gets a note.",
    breaks: "What is in them was not judged, and may change what was.",
    example: config(KEEPALIVED, &[("", "include conf.d/*.conf\n")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for include in subject.running.configs.iter().flat_map(|config| &config.missing_includes) {
        let message = format!("{} is included here, and was not given", quoted(&include.pattern.text));
        let (hint, severity) = match include.is_harmless {
            true => ("Nothing to change: what is included here does not bear on the API.", Severity::Note),
            false => ("Name those files too, or the folder that holds them all.", Severity::Warning),
        };
        found.push(RULE.finding("", message, hint).span(include.pattern.span).severity(severity));
    }
}
