//! The general rules for haproxy and nginx.

use crate::audit::haproxy::{global, title};
use crate::audit::subject::Subject;
use crate::findings::input::limit_exceeded;
use crate::findings::{Finding, Severity};
use crate::model::Tuning;
use crate::rules::hosts::single_point_of_failure;
use crate::rules::proxy::{check_needs_credentials, short_idle_timeout, too_few_connections};
use crate::syntax::configs::Directive;
use crate::values::Duration;

/// Below this, a limit is felt in a cluster of any size: each watch of an HTTP/1 client and each `exec` is a connection.
const FEW_CONNECTIONS: usize = 1_000;

pub fn size(subject: &Subject, found: &mut Vec<Finding>) {
    for config in &subject.too_large {
        let message = format!("this config of {} has too many parts to compare", config.program);
        found.push(limit_exceeded::RULE.finding("", message, "Give only the API's sections.").span(config.span));
    }
}

pub fn idle_timeout(subject: &Subject, found: &mut Vec<Finding>) {
    let mut report = |idle: Duration, hint: String, line: &Directive| {
        if idle < short_idle_timeout::SHORTEST {
            let message =
                format!("a connection that is quiet for {idle} is cut, as `kubectl exec` and `logs -f` often are");
            found.push(short_idle_timeout::RULE.finding("", message, hint).span(line.span()));
        }
    };
    for (_, route) in subject.routes() {
        let Some((idle, line)) = route.idle() else { continue };
        let hint = format!(
            "Write `timeout tunnel 4h` in {}. For the API, it overrides `timeout client` and `timeout server`.",
            title(route.back)
        );
        report(idle, if line.word(1) == Some("tunnel") { "Write `timeout tunnel 4h`.".into() } else { hint }, line);
    }
    for (_, stream) in subject.streams() {
        let Some(idle) = stream.time("proxy_timeout", Duration::seconds(600)) else { continue };
        let line = stream.setting("proxy_timeout").unwrap_or(stream.server);
        report(idle, "Write `proxy_timeout 4h;` in the API's `server`.".into(), line);
    }
}

pub fn connections(subject: &Subject, found: &mut Vec<Finding>) {
    let nodes = subject.cluster.map_or(0, |cluster| cluster.nodes().count());
    let needed = FEW_CONNECTIONS.max(nodes * Tuning::CONNECTIONS_OF_A_NODE);
    for (api, route) in subject.routes().filter(|(api, _)| !api.is_local()) {
        let of_proxy = [global(api.config, "maxconn"), route.front.setting("maxconn")].into_iter().flatten();
        let of_proxy = of_proxy.filter_map(|line| Some(("the API", line.words.get(1)?)));
        let of_servers = route.servers.iter().filter_map(|server| Some(("a server", server.options.value("maxconn")?)));
        for (holder, limit) in of_proxy.chain(of_servers) {
            if let Some(most) = limit.text.parse().ok().filter(|most| (1..needed).contains(most)) {
                let message =
                    format!("{holder} gets at most {most} connections, and watches never end, so further ones wait");
                let hint = match holder {
                    "a server" => format!("Remove `maxconn {most}`."),
                    _ => format!("Write `maxconn {}`.", Tuning::shared_connections(nodes.max(1))),
                };
                found.push(too_few_connections::RULE.finding("", message, hint).span(limit.span()));
            }
        }
    }
}

pub fn credentials(subject: &Subject, found: &mut Vec<Finding>) {
    for (_, route) in subject.routes().filter(|_| subject.answers_anonymously() == Some(false)) {
        let Some(check) = route.http_check().filter(|_| route.expects_success()) else { continue };
        let sent = route.back.setting("http-check send");
        let words = || sent.into_iter().chain([check]).flat_map(Directive::arguments).map(|word| &*word.text);
        let path = words().find(|word| ["/healthz", "/readyz", "/livez"].iter().any(|path| word.starts_with(path)));
        if path.is_some() && !words().any(|word| word.to_lowercase().contains("authorization")) {
            let message = "this path answers 401 without credentials on this cluster, so every server fails the check";
            let hint = format!("Write `http-check expect rstatus ^(200|401)$` in {}.", title(route.back));
            // A listener for RKE2 does not show that its default was kept.
            let severity = if subject.cluster.is_some() { Severity::Error } else { Severity::Warning };
            let finding = check_needs_credentials::RULE.finding("", message, hint);
            found.push(finding.span(sent.unwrap_or(check).span()).severity(severity));
        }
    }
}

/// With a description, the rule itself counts the hosts.
pub fn single_server(subject: &Subject, found: &mut Vec<Finding>) {
    for api in subject.apis.iter().filter(|_| subject.cluster.is_none()) {
        // A name may stand for several.
        if let [only] = &*api.backends
            && only.ip().is_some_and(|ip| !ip.is_loopback())
        {
            let hint = "Add a line for each control-plane host. Three of them outlast the loss of one.";
            found.push(single_point_of_failure::RULE.finding("", "this is the only API server", hint).span(only.span));
        }
    }
}
