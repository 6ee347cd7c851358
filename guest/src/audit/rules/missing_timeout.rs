use super::examples::{HAPROXY, config};
use crate::audit::haproxy::is_fragment;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "missing-timeout",
    severity: RuleSeverity::Warning,
    finds: "An haproxy with no `timeout connect`, `client` or `server` for the API. In a file with no `global` and \
        no `defaults`, which another file may bring, this is a note.",
    breaks: "A connection to a host that is off waits for minutes, and one whose client has vanished is kept for \
        ever.",
    example: config(HAPROXY, &[("    timeout connect 2s\n", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (api, route) in subject.routes() {
        let [client, server, tunnel] = route.idle_timeouts();
        let timeouts = [
            ("connect 2s", route.back.setting("timeout connect").or(route.back.setting("contimeout"))),
            ("client 4h", client.or(tunnel).or(route.front.setting("clitimeout"))),
            ("server 4h", server.or(tunnel).or(route.back.setting("srvtimeout"))),
        ];
        let missing: Vec<_> = timeouts.iter().filter(|(_, line)| line.is_none()).map(|(line, _)| *line).collect();
        if missing.is_empty() {
            continue;
        }
        let message =
            format!("the API has no timeout for {}", names(missing.iter().filter_map(|it| it.split(' ').next())));
        let lines = names(missing.iter().map(|line| format!("`timeout {line}`")));
        let (hint, severity) = match is_fragment(api.config) {
            true => (
                format!("If another file has the `defaults`, give it too. If not, add that section with {lines}."),
                Severity::Note,
            ),
            false => (format!("Add {lines} to `defaults`."), Severity::Warning),
        };
        found.push(RULE.finding("", message, hint).span(route.front.section.span()).severity(severity));
    }
}
