use super::examples::{KEEPALIVED, config};
use super::not_audited;
use crate::audit::keepalived::{Instance, OWNER, Tracker, stops_keepalived};
use crate::audit::running::Program;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::configs::Directive;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "vip-stays-on-failure",
    severity: RuleSeverity::Warning,
    finds: "A keepalived that keeps the VIP when the proxy or the API server on its host fails. It tracks nothing, \
        or a script that is not defined. Or its check has a weight, and that is too small for the gap between \
        the hosts' priorities, or meets `nopreempt`, priority 255 or a sync group.",
    breaks: "The whole API is down while the other hosts stand by. Only the loss of the host itself moves the VIP.",
    example: config(KEEPALIVED, &[("    track_script {\n        haproxy_runs\n    }\n", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for instance in subject.instances.iter().filter(|instance| !balances_itself(instance)) {
        let trackers = instance.health_trackers();
        let peers: Vec<_> = subject.instances.iter().filter(|other| other.is_peer_of(instance)).collect();
        if trackers.is_empty() && !instance.config.is_incomplete() {
            let message = format!(
                "the instance {} has no health check, so the VIP stays on a host whose proxy has died",
                quoted(instance.name())
            );
            // Not pidof: on Debian that is a link, and it fails when keepalived runs it.
            let hint = format!(
                "Above the instance, add `vrrp_script proxy_runs {{ script \"/usr/bin/pgrep -x {}\" }}`. \
                In the instance, add `track_script {{ proxy_runs }}`.",
                subject.apis.first().map_or(Program::Haproxy, |api| api.config.program)
            );
            found.push(RULE.finding("", message, hint).span(instance.block.span()));
        }
        // A dead proxy may fail several checks, and one that moves the VIP is enough.
        if !trackers.iter().any(|tracker| ends_turn(subject, tracker)) {
            found.extend(trackers.iter().filter_map(|tracker| undefined(instance, tracker)));
            let weighted: Vec<_> = trackers.into_iter().filter(|tracker| tracker.definition.is_some()).collect();
            found.extend(by_weight(instance, &weighted, &peers));
        }
    }
}

/// With a `virtual_server` on the VIP, keepalived is the balancer, and there is no proxy that could die.
fn balances_itself(instance: &Instance) -> bool {
    instance.config.all("virtual_server").next().is_some()
}

/// Whether its failure takes the host out of the election. A file's effect depends on what is written in it.
fn ends_turn(subject: &Subject, tracker: &Tracker) -> bool {
    let command = tracker.target().and_then(|line| line.word(1)).unwrap_or_default();
    let stops = stops_keepalived(command) || subject.running.stopping_scripts.iter().any(|name| command.contains(name));
    tracker.definition.is_some() && (tracker.weight == 0 || tracker.kind == "track_file" || stops)
}

fn undefined(instance: &Instance, tracker: &Tracker) -> Option<Finding> {
    let name = quoted(tracker.entry.name());
    let message = format!("{name} is not defined above this line, so keepalived does not track it");
    let hint = format!("Correct the name, or put the block that defines {name} above the instance.");
    let is_undefined = tracker.definition.is_none() && !instance.config.is_incomplete();
    is_undefined.then(|| RULE.finding("", message, hint).span(tracker.entry.span()))
}

fn by_weight(instance: &Instance, trackers: &[&Tracker], peers: &[&Instance]) -> Option<Finding> {
    const CURE: &str = "Remove `weight`: a failed check then takes the host out of the election.";
    let (weight_span, healthy) = (trackers.first()?.weight_span, instance.healthy_priority()?);
    let stays = |why: &str, span| {
        Some(RULE.finding("", format!("the VIP stays on a host whose check fails: {why}"), CURE).span(span))
    };
    if instance.priority() == Some(OWNER) {
        return stays("no weight lowers priority 255", instance.block.last("priority")?.span());
    }
    if let Some(group) = instance.group.filter(|group| group.last("sync_group_tracking_weight").is_none()) {
        return stays("a sync group drops each check that has a weight", group.span());
    }
    let not_taken = |line: &Directive| {
        stays("a weight only lowers its priority, and with `nopreempt` nobody takes over", line.span())
    };
    if peers.is_empty() {
        let hint = "Give the other hosts' `keepalived.conf` too, or remove `weight`.";
        let doubt = || {
            not_audited::note(
                "whether this weight moves the VIP depends on the other hosts' priorities",
                hint,
                weight_span,
            )
        };
        return instance.nopreempt().and_then(not_taken).or_else(|| Some(doubt()));
    }
    let priorities: Vec<_> = peers.iter().map(|peer| peer.healthy_priority()).collect::<Option<_>>()?;
    let (best, failed) = (*priorities.iter().max()?, healthy - trackers.iter().map(|it| it.weight.abs()).sum::<i64>());
    let mut heirs = peers.iter().zip(priorities).filter(|(_, priority)| *priority > failed).map(|(peer, _)| peer);
    match heirs.clone().next() {
        // Only the strongest host holds the VIP while all is well.
        _ if best > healthy => None,
        None => stays(
            &format!("its priority falls from {healthy} to {failed}, and the next host has only {best}"),
            weight_span,
        ),
        Some(heir) if heirs.all(|heir| heir.nopreempt().is_some()) => not_taken(heir.nopreempt()?),
        Some(_) => None,
    }
}
