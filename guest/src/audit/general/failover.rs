//! `slow-failover`: how long a running balancer takes to notice a failure.

use crate::audit::haproxy::{time, title};
use crate::audit::listener::{Route, Stream};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Severity};
use crate::rules::endpoint::slow_failover::RULE;
use crate::values::Duration;

/// kubelet renews its lease every 10 seconds, and a node that misses four turns NotReady.
const SLOW_SECONDS: u32 = 15;

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    subject.routes().for_each(|(_, route)| found.extend(haproxy(route)));
    subject.streams().for_each(|(_, stream)| found.extend(nginx(stream)));
    for instance in &subject.instances {
        let scripts =
            instance.health_trackers().into_iter().filter_map(|it| Some((it.seconds_to_fail()?, it.definition?)));
        let quickest = scripts.min_by(|left, right| left.0.total_cmp(&right.0));
        if let Some((seconds, script)) = quickest.filter(|(seconds, _)| *seconds > SLOW_SECONDS.into()) {
            let message = format!("the VIP moves only {seconds} seconds after this check starts to fail");
            let line = script.last("fall").or(script.last("interval")).unwrap_or(script);
            found.push(
                RULE.finding("", message, "Write `interval 1` and `fall 2` in this script's block.").span(line.span()),
            );
        }
        let silence = 3.0 * instance.advert_seconds();
        if let Some(line) = instance.block.last("advert_int").filter(|_| silence > SLOW_SECONDS.into()) {
            let message = format!("after its holder dies, the VIP is gone for {silence} seconds");
            found.push(RULE.finding("", message, "Write `advert_int 1` on each host.").span(line.span()));
        }
    }
}

fn haproxy(route: &Route) -> Option<Finding> {
    if let Some(server) = route.servers.iter().find(|it| !it.options.has("check") && !it.options.has("track")) {
        let hint = format!("Add `check` to each `server` of {}.", title(route.back));
        let message = "this server is never checked, so it keeps its share of connections when it fails";
        return (route.servers.len() > 1).then(|| RULE.finding("", message, hint).span(server.line.span()));
    }
    route.checked().find_map(|server| {
        let option = |name| server.options.value(name);
        let interval = option("inter").map_or(Some(Duration::seconds(2)), time)?;
        let recheck = option("fastinter").map_or(Some(interval), time)?;
        let fall: u64 = option("fall").map_or(Some(3), |fall| fall.text.parse::<u32>().ok())?.into();
        let seconds = (u64::from(interval.0) + fall.saturating_sub(1) * u64::from(recheck.0)) / 1_000;
        let message = format!("a dead server keeps its share of connections for up to {seconds} seconds");
        let span = option("inter").or(option("fall"))?.span();
        (seconds > SLOW_SECONDS.into()).then(|| RULE.finding("", message, "Write `inter 2s fall 2`.").span(span))
    })
}

fn nginx(stream: &Stream) -> Vec<Finding> {
    let mut found = Vec::new();
    let Some(upstream) = stream.upstream.filter(|_| stream.server.last("health_check").is_none()) else { return found };
    let message = "nginx has only passive checks: a server that is frozen or not ready keeps its share of connections";
    let hint = "No setting changes that. haproxy, with `option httpchk`, takes such a server out within seconds.";
    found.push(RULE.finding("", message, hint).span(upstream.span()).severity(Severity::Note));
    let wait = stream.time("proxy_connect_timeout", Duration::seconds(60));
    if let Some(wait) = wait.filter(|wait| *wait > Duration::seconds(SLOW_SECONDS)) {
        let message = format!("a connection to a host that is off waits {wait} before the next server is tried");
        let line = stream.setting("proxy_connect_timeout").unwrap_or(stream.server);
        found.push(
            RULE.finding("", message, "Write `proxy_connect_timeout 2s;` in the API's `server`.").span(line.span()),
        );
    }
    found
}
