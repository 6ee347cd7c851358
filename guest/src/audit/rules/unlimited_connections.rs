use super::examples::{HAPROXY, config};
use crate::audit::haproxy::{global, is_fragment};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "unlimited-connections",
    severity: RuleSeverity::Note,
    finds: "An haproxy with no `maxconn` in `global`.",
    breaks: "It then sizes itself by its limit of open files. That is fine under systemd, but in some containers the \
        limit is a billion, and haproxy takes all the memory.",
    example: config(HAPROXY, &[("    maxconn 8000\n", "    daemon\n")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for config in subject.routes().map(|(api, _)| api.config).filter(|config| !is_fragment(config)) {
        if global(config, "maxconn").or(global(config, "fd-hard-limit")).is_none() {
            let message = "with no `maxconn` in `global`, haproxy sizes itself by its limit of open files";
            let span = config.all("global").chain(&config.directives).next().map(|section| section.span());
            found.push(
                RULE.finding("", message, "Add `maxconn 8000` to the section `global`.")
                    .span(span.unwrap_or(config.span)),
            );
        }
    }
}
