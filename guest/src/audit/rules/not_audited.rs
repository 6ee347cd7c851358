use super::examples::{HAPROXY, config};
use crate::audit::haproxy::time;
use crate::audit::keywords::{self, HAPROXY_REMOVED};
use crate::audit::running::Program;
use crate::audit::stated::Stated;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity, Severity};
use crate::limits;
use crate::spelling::lists;
use crate::syntax::Span;
use crate::syntax::configs::{Directive, Unread, Word};
use crate::values::{Domain, Scalar};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "not-audited",
    severity: RuleSeverity::Warning,
    finds: "A part of a running balancer that could not be judged. A condition or a loop is a warning. An unknown \
        directive, a value that is filled in later, or a verdict that needs another file is a note.",
    breaks: "The other findings hold only if that part does not change them.",
    example: config(HAPROXY, &[("    bind :8443\n", ".if defined(PORT)\n    bind :8443\n.endif\n")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    for (span, _) in subject.running.configs.iter().flat_map(|it| &it.unread).filter(|it| it.1 == Unread::Dynamic) {
        let message = "only the program can work this line out, so the lines that it governs are read as they stand";
        found.push(RULE.finding("", message, "Check a copy that has only the lines which take effect.").span(*span));
    }
    unknown_directives(subject, found);
    unknown_values(subject, found);
    for service in subject.running.of(Program::Keepalived).flat_map(|config| config.all("virtual_server")) {
        let hint = "Check its `real_server` lines and their checks yourself.";
        found.push(note("keepalived's own balancing, with IPVS, is not judged", hint, service.span()));
    }
}

pub fn note(message: impl Into<String>, hint: impl Into<String>, span: Span) -> Finding {
    RULE.finding("", message, hint).span(span).severity(Severity::Note)
}

fn unknown_directives(subject: &Subject, found: &mut Vec<Finding>) {
    let mut scan = |lines: &mut dyn Iterator<Item = &Directive>, is_known: &dyn Fn(&str) -> bool| {
        for line in lines.filter(|line| !line.words.is_empty() && !is_known(line.name())).take(limits::AUDITED_PARTS) {
            let message = format!("{} is not known here, and is passed over", quoted(line.name()));
            let hint = "Check its spelling, and whether it changes timeouts, health checks or the election.";
            found.push(note(message, hint, line.words[0].span()));
        }
    };
    let is_removed = |word: &str| HAPROXY_REMOVED.iter().any(|(_, words, _)| lists(words, word));
    for (_, route) in subject.routes() {
        let mut lines = route.front.settings().chain(route.back.settings());
        scan(&mut lines, &|word| lists(keywords::HAPROXY, word) || is_removed(word));
    }
    for (_, stream) in subject.streams() {
        let mut lines = stream.upstream.into_iter().chain([stream.server]).flat_map(|parent| &parent.block);
        scan(&mut lines, &|word| lists(keywords::NGINX, word) || word.contains("ssl"));
    }
    for instance in &subject.instances {
        scan(&mut instance.block.block.iter(), &|word| lists(keywords::KEEPALIVED, word));
        let scripts = instance.trackers.iter().filter(|it| it.kind == "track_script").filter_map(|it| it.definition);
        scan(&mut scripts.flat_map(|script| &script.block), &|word| lists(keywords::KEEPALIVED_SCRIPT, word));
    }
}

fn unknown_values(subject: &Subject, found: &mut Vec<Finding>) {
    let mut report = |what: &str, span| {
        let hint = "To have it judged, give the file with its values filled in.";
        found.push(note(format!("{what} is not known from this file"), hint, span));
    };
    for api in &subject.apis {
        api.sockets.iter().filter(|it| it.ports.is_none()).for_each(|socket| report("this port", socket.span));
        api.backends.iter().filter(|it| it.host.contains('$')).for_each(|it| report("this server's address", it.span));
    }
    for (_, route) in subject.routes() {
        let times = route.idle_timeouts().into_iter().flatten().filter_map(|line| line.words.get(2));
        let times = times.chain(route.checked().filter_map(|server| server.options.value("inter")));
        let is_unread = |word: &&Word| time(word).is_none() && !is_no_limit(&word.text);
        times.filter(is_unread).for_each(|word| report("this time", word.span()));
    }
    for instance in &subject.instances {
        let addresses = instance.block.all("virtual_ipaddress").flat_map(|list| &list.block);
        let lines = addresses.chain(instance.block.all("priority")).chain(instance.block.all("virtual_router_id"));
        let is_unknown = |line: &&Directive| line.words.iter().take(2).any(|word| word.text.contains('$'));
        lines.filter(is_unknown).for_each(|line| report("this value", line.span()));
    }
    for pod in subject.kube_vips() {
        let is_name = |address: &&Stated| Domain::parse(&address.text).is_some();
        let address = pod.address().filter(|address| pod.vip().is_none() && !is_name(address) && !address.is_numeric());
        address.inspect(|address| report("the VIP", address.span));
        pod.more_variables.inspect(|span| report("what `envFrom` sets", *span));
    }
}

/// A time of zero, or of more days than count here.
fn is_no_limit(time: &str) -> bool {
    time.trim_end_matches(['u', 'm', 's', 'h', 'd']).parse::<u64>().is_ok()
}
