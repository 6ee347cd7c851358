use super::examples::{HAPROXY, config};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::observe::haproxy_sections::Server;

pub static RULE: Rule = Rule {
    code: "failing-health-check",
    severity: RuleSeverity::Error,
    finds: "An HTTP check that is sent to the API servers' port without TLS.",
    breaks: "They answer it with status 400, so haproxy marks every server down.",
    example: config(HAPROXY, &[(" check-ssl verify none", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (api, route) in subject.routes().filter(|(_, it)| it.expects_success() && !it.connects_with_tls()) {
        // A check on another port may well be plain HTTP, and so was the API's own port 8080.
        let is_plain = |server: &Server| {
            !["check-ssl", "ssl", "port"].iter().any(|option| server.options.has(option)) && server.port != Some("8080")
        };
        let has_own_connection = route.back.setting("http-check connect").is_some_and(|line| line.has_argument("port"));
        if let Some(check) = route.http_check().filter(|_| route.checked().any(is_plain) && !has_own_connection) {
            let message = "this check is sent without TLS, so every API server fails it";
            let hint = "Add `check-ssl verify none` to each `server`.";
            let severity = if api.config.is_incomplete() { Severity::Warning } else { Severity::Error };
            found.push(RULE.finding("", message, hint).span(check.span()).severity(severity));
        }
    }
}
