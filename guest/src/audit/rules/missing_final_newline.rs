use super::examples::{HAPROXY, config};
use crate::audit::running::Program;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "missing-final-newline",
    severity: RuleSeverity::LowerableError,
    finds: "An `haproxy.cfg` whose last line does not end with a newline.",
    breaks: "From release 2.3 on, haproxy takes such a file for a truncated one, and does not start.",
    example: config(HAPROXY, &[("", "# The end")], &[("", "# The end\n")]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for span in subject.running.of(Program::Haproxy).flat_map(|config| &config.unended_lines) {
        let hint = "End the line. In a ConfigMap, write `|` and not `|-` before the text.";
        found.push(
            RULE.finding("", "the last line has no newline, so haproxy 2.3 and later refuse the file", hint)
                .span(*span),
        );
    }
}
