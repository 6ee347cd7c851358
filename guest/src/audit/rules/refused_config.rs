use std::collections::HashSet;

use super::examples::{HAPROXY, config};
use crate::audit::haproxy::{global, is_fragment};
use crate::audit::keepalived::Instance;
use crate::audit::keywords::HAPROXY_REMOVED;
use crate::audit::running::{Config, Program};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::observe::ports::split;
use crate::spelling::lists;
use crate::syntax::configs::{Directive, Unread};
use crate::values::{HostAddress, Scalar};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "refused-config",
    severity: RuleSeverity::ErrorOrWarning,
    finds: "A line that haproxy, nginx or keepalived refuses. If older releases take it, or the program goes on \
        without it, this is a warning.",
    breaks: "The program does not start again after its next restart, reload or upgrade, or it runs without that \
        line.",
    example: config(HAPROXY, &[("verify none ", "")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for config in &subject.running.configs {
        for (span, why) in &config.unread {
            let Unread::Malformed(what) = why else { continue };
            let hint = "Check the quotes, braces and ends of lines here and above.";
            // keepalived logs a fault, and reads on.
            let severity = if config.program == Program::Keepalived { Severity::Warning } else { Severity::Error };
            found.push(RULE.finding("", *what, hint).span(*span).severity(severity));
        }
    }
    subject.running.of(Program::Haproxy).for_each(|config| haproxy(config, found));
    for (api, route) in subject.routes() {
        let trusts_all = global(api.config, "ssl-server-verify none").is_some() || is_fragment(api.config);
        for server in route.checked().filter(|it| !trusts_all && !it.options.has("ca-file")) {
            let verifies = server.options.value("verify").is_none_or(|mode| mode.text != "none");
            if let Some(word) = server.options.value("check-ssl").filter(|_| verifies) {
                let message = "haproxy refuses `check-ssl` with no CA to verify the server by";
                found.push(RULE.finding("", message, "Add `verify none`, or a `ca-file`.").span(word.span()));
            }
        }
    }
    for (api, stream) in
        subject.streams().filter(|(api, stream)| stream.context.is_some() && !api.config.is_incomplete())
    {
        for backend in api.backends.iter().filter(|backend| backend.port.is_none() && !backend.host.contains('$')) {
            let message = format!(
                "{} has no port{}",
                quoted(&backend.host),
                if stream.upstream.is_none() { ", and is no `upstream`" } else { "" }
            );
            found.push(
                RULE.finding("", message, "Write `ADDRESS:6443`, or the name of an `upstream`.").span(backend.span),
            );
        }
    }
    subject.instances.iter().for_each(|instance| keepalived(instance, found));
}

fn haproxy(config: &Config, found: &mut Vec<Finding>) {
    let is_backend = |section: &&Directive| matches!(section.name(), "backend" | "listen");
    let backends: HashSet<_> = config.directives.iter().filter(is_backend).filter_map(|it| it.word(1)).collect();
    let is_proxy = |section: &&Directive| lists("global defaults frontend backend listen", section.name());
    for section in config.directives.iter().filter(is_proxy) {
        let mut servers = HashSet::new();
        for line in &section.block {
            let mut report = |message: String, hint: &str, severity| {
                found.push(RULE.finding("", message, hint).span(line.span()).severity(severity));
            };
            // Another branch, or another file, may make up for these.
            let doubt = if config.is_incomplete() { Severity::Warning } else { Severity::Error };
            let (name, argument) = (line.name(), line.word(1).unwrap_or_default());
            if let Some((release, _, hint)) = HAPROXY_REMOVED.iter().find(|(_, words, _)| lists(words, name)) {
                report(format!("haproxy refuses `{name}` from release {release} on"), hint, Severity::Warning);
            } else if name == "server" && line.words.len() < 3 {
                report("this server has no address".into(), "Write `server NAME ADDRESS:PORT`.", Severity::Error);
            } else if name == "server" && !servers.insert(argument) {
                report(format!("there is already a server {}", quoted(argument)), "Give each its own name.", doubt);
            } else if name == "bind" && !argument.contains(['@', '/', '$']) && split(argument).1.is_none() {
                report("this `bind` has no port".into(), "Write `bind ADDRESS:PORT`.", Severity::Error);
            } else if matches!(name, "default_backend" | "use_backend")
                && !argument.contains(['%', '$'])
                && !backends.contains(argument)
            {
                let hint = "Correct the name, or give the file that has that `backend` too.";
                let severity = if is_fragment(config) { Severity::Warning } else { doubt };
                report(format!("there is no backend {}", quoted(argument)), hint, severity);
            }
        }
    }
}

fn keepalived(instance: &Instance, found: &mut Vec<Finding>) {
    let id = instance.block.last("virtual_router_id");
    let is_unknown = id.map_or(instance.config.is_incomplete(), |line| line.word(1).is_some_and(|id| id.contains('$')));
    if !is_unknown && !instance.number("virtual_router_id").is_some_and(|id| (1..=255).contains(&id)) {
        let message = format!("{} has no valid router id, so keepalived does not start it", quoted(instance.name()));
        let hint = "Write `virtual_router_id` with a number from 1 to 255, the same on each host.";
        found.push(RULE.finding("", message, hint).span(id.unwrap_or(instance.block).span()));
    }
    let scripts = instance.trackers.iter().filter_map(|tracker| tracker.definition);
    for line in scripts.chain([instance.block]).flat_map(|parent| &parent.block) {
        let number = line.word(1).and_then(|word| word.strip_suffix(';')).filter(|it| it.parse::<f64>().is_ok());
        if number.is_some() {
            let message = "keepalived 2 does not read a number with a semicolon after it, and drops the line";
            found
                .push(RULE.finding("", message, "Remove the semicolon.").span(line.span()).severity(Severity::Warning));
        }
    }
    for line in instance.block.all("virtual_ipaddress").flat_map(|list| &list.block) {
        if HostAddress::parse(line.name()).is_none() && !line.name().contains('$') {
            let severity = if instance.vips.is_empty() { Severity::Error } else { Severity::Warning };
            let hint = "Write one address on each line, such as `192.0.2.10/24`.";
            found.push(RULE.finding("", "this is not an address", hint).span(line.span()).severity(severity));
        }
    }
}
