use super::examples::{HAPROXY, config};
use crate::audit::haproxy::title;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::observe::haproxy_sections::Server;

pub static RULE: Rule = Rule {
    code: "stuck-sessions",
    severity: RuleSeverity::Warning,
    finds: "An haproxy whose connections stay on a server that it has marked down.",
    breaks: "Clients keep one connection for all their requests. On a server that is frozen or cut off, they hang \
        until a timeout ends it, and nodes can turn NotReady.",
    example: config(HAPROXY, &[(" on-marked-down shutdown-sessions", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (_, route) in subject.routes() {
        let is_watched = |server: &&Server| server.options.has("check") || server.options.has("track");
        if let Some(server) = route.servers.iter().filter(is_watched).find(|it| !it.options.has("on-marked-down")) {
            let message = "when this server is marked down, its connections stay open on it";
            let hint = format!(
                "Add `default-server on-marked-down shutdown-sessions` to {}, above the servers.",
                title(route.back)
            );
            found.push(RULE.finding("", message, hint).span(server.line.span()));
        }
    }
}
