use super::examples::{HAPROXY, config};
use crate::audit::haproxy::title;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};

pub static RULE: Rule = Rule {
    code: "shallow-health-check",
    severity: RuleSeverity::Warning,
    finds: "A check that only opens a TCP connection, or only starts TLS. That includes an `option httpchk` that a \
        later option, such as `ssl-hello-chk`, replaces. A whole TLS handshake is the right check where anonymous access is off, so it gets a note, \
        or nothing if the input shows that.",
    breaks: "An API server that is starting, shutting down or cut off from etcd passes it, and keeps its share of the \
        requests. A frozen one even passes a TCP check.",
    example: config(HAPROXY, &[("    option httpchk GET /readyz\n", ""), (" check-ssl verify none", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (_, route) in subject.routes().filter(|(_, route)| route.http_check().is_none()) {
        let kind = route.check_kinds().next_back();
        let is_scripted = match kind.and_then(|kind| kind.word(1)) {
            Some("tcp-check") => route.back.setting("tcp-check expect").is_some(),
            other => other == Some("external-check"),
        };
        let Some(server) = route.checked().next().filter(|_| !is_scripted) else { continue };
        let is_hello = kind.is_some_and(|kind| kind.word(1) == Some("ssl-hello-chk"));
        let has_tls = server.options.has("check-ssl") || server.options.has("ssl");
        let depth =
            if is_hello || has_tls || route.connects_with_tls() { "starts TLS" } else { "opens a TCP connection" };
        let is_overridden = route.check_kinds().any(|kind| kind.word(1) == Some("httpchk"));
        let is_handshake = !is_overridden && !is_hello && (has_tls || route.connects_with_tls());
        if is_handshake && subject.answers_anonymously() == Some(false) {
            continue;
        }
        let message = match is_overridden {
            true => format!("this replaces the earlier `option httpchk`, so the check only {depth}"),
            false => format!("the check only {depth}, so a server that is not ready keeps getting requests"),
        };
        // Where anonymous access is off, 401 is all that a check can get.
        let status = if subject.answers_anonymously() == Some(true) { "status 200" } else { "rstatus ^(200|401)$" };
        let place = kind.map_or("add".into(), |kind| format!("replace `option {}` with", kind.words[1].text));
        let tls = if has_tls { "" } else { " Add `check-ssl verify none` to each `server`." };
        let cure = match is_overridden {
            true => "Remove this line.".into(),
            false => format!(
                "In {}, {place} `option httpchk GET /readyz` and `http-check expect {status}`.",
                title(route.back)
            ),
        };
        let severity = if is_handshake { Severity::Note } else { Severity::Warning };
        let span = kind.map(|kind| kind.span()).or(server.options.value("check").map(|word| word.span()));
        found.push(RULE.finding("", message, cure + tls).span(span.unwrap_or_default()).severity(severity));
    }
}
