use super::examples::{HAPROXY, config};
use crate::audit::haproxy::title;
use crate::audit::listener::Socket;
use crate::audit::running::Program;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::observe::haproxy_sections::proxies;
use crate::syntax::Span;
use crate::syntax::configs::Directive;

pub static RULE: Rule = Rule {
    code: "open-stats-page",
    severity: RuleSeverity::Warning,
    finds: "An haproxy stats page that anyone on the network can open.",
    breaks: "It lists the API servers, their state and haproxy's version. With `stats admin`, a visitor can also take \
        the servers out.",
    example: config(
        HAPROXY,
        &[("", "listen stats\n    bind :9000\n    mode http\n    stats uri /\n")],
        &[("", "listen stats\n    bind 127.0.0.1:9000\n    mode http\n    stats uri /\n")],
    ),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let is_guard = |line: &Directive| {
        let is_rule = ["http-request", "tcp-request", "stats http-request"].iter().any(|rule| line.starts_with(rule));
        line.starts_with("stats auth") || (is_rule && ["auth", "deny", "reject"].iter().any(|it| line.has_argument(it)))
    };
    for config in subject.running.of(Program::Haproxy) {
        for proxy in proxies(&config.directives) {
            let is_http = proxy.setting("mode").is_some_and(|mode| mode.word(1) == Some("http"));
            let Some(page) = proxy.settings().find(|line| line.name() == "stats").filter(|_| is_http) else { continue };
            let is_reachable = proxy.binds().any(|it| !Socket::new((it.address, None), Span::NONE).is_loopback());
            if is_reachable && !proxy.settings().any(is_guard) {
                let power = if proxy.setting("stats admin").is_some() {
                    ", and lets its visitors take servers out"
                } else {
                    ""
                };
                let hint = format!("Add `stats auth USER:PASSWORD` to {}, or bind it to 127.0.0.1.", title(proxy));
                found.push(RULE.finding("", format!("this stats page has no password{power}"), hint).span(page.span()));
            }
        }
    }
}
