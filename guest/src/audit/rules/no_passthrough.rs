use super::examples::{HAPROXY, config};
use crate::audit::haproxy::title;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};

pub static RULE: Rule = Rule {
    code: "no-passthrough",
    severity: RuleSeverity::ErrorOrWarning,
    finds: "A proxy that does not pass the API's TLS through as it is. If it ends TLS itself, or only has rules for \
        HTTP, this is a warning.",
    breaks: "Read as HTTP, wrapped in TLS again or sent after a PROXY header, no request arrives. Where the proxy \
        ends TLS, client certificates do not reach the API servers. In TCP mode, rules for HTTP have no effect.",
    example: config(HAPROXY, &[("mode tcp", "mode http")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let mut report = |message: &str, hint: String, span, severity| {
        found.push(RULE.finding("", message, hint).span(span).severity(severity));
    };
    const ENDED: &str =
        "the proxy ends TLS, so a client that logs in with a certificate, as a kubelet does, is refused";
    const WRAPPED: &str = "this wraps the client's TLS in TLS again, which the API server cannot read";
    const HEADER: &str = "the API server does not understand a PROXY header, and drops each connection";
    for (_, route) in subject.routes() {
        let option = |names: &[&str]| {
            route.servers.iter().find_map(|server| names.iter().find_map(|name| server.options.value(name)))
        };
        let tcp = || {
            let sections = if route.front.section.name() == "listen" {
                title(route.front)
            } else {
                format!("{} and {}", title(route.front), title(route.back))
            };
            format!("Write `mode tcp` in {sections}")
        };
        if let Some(word) = option(&["send-proxy", "send-proxy-v2"]) {
            report(HEADER, format!("Remove `{}`.", word.text), word.span(), Severity::Error);
        }
        if let Some(bind) = route.front.binds().find(|bind| bind.line.has_argument("ssl")) {
            let hint = format!("{}, and remove `ssl` and its certificates from `bind` and from the servers.", tcp());
            report(ENDED, hint, bind.line.span(), Severity::Warning);
        } else if let Some(mode) = route.http_mode() {
            let message = "in HTTP mode, haproxy cannot read the TLS that the API's clients speak";
            report(message, format!("{}.", tcp()), mode.span(), Severity::Error);
        } else if let Some(word) = option(&["ssl"]) {
            report(WRAPPED, "Write `check-ssl` in place of `ssl`.".into(), word.span(), Severity::Error);
        } else if let Some(rule) = [route.front, route.back].iter().find_map(|it| it.section.all("http-request").next())
        {
            let message = "this rule has no effect in TCP mode, and HTTP mode would break the API's TLS";
            let hint =
                format!("{}. To limit clients, use `tcp-request content reject unless {{ src 192.0.2.0/24 }}`.", tcp());
            report(message, hint, rule.span(), Severity::Warning);
        }
    }
    for (_, stream) in subject.streams() {
        let on = |name| stream.setting(name).filter(|line| line.word(1) == Some("on"));
        if let Some(line) = on("proxy_protocol") {
            report(HEADER, "Write `proxy_protocol off;` in this `server`.".into(), line.span(), Severity::Error);
        }
        if let Some(listen) = stream.server.all("listen").find(|listen| listen.has_argument("ssl")) {
            report(ENDED, "Remove `ssl` here, and `proxy_ssl`.".into(), listen.span(), Severity::Warning);
        } else if let Some(line) = on("proxy_ssl") {
            report(WRAPPED, "Write `proxy_ssl off;` in this `server`.".into(), line.span(), Severity::Error);
        }
    }
}
