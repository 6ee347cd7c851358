use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::{Machine, listed};
use crate::read::formats::sip::pool::Pool;
use crate::read::rules::examples::SIP;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "foreign-host",
    severity: RuleSeverity::Error,
    finds: "A BareMetalHost that this cluster needs, and that is labelled for another.",
    breaks: "Taking it would pull a machine out of a running cluster.",
    example: Example::breaking(SIP, &[("rack: r1", "rack: r1, sip.airshipit.org/cluster-name: tenant-b")])
        .in_op("check"),
};

/// `found` is how many hosts the pool got, and `foreign` are the hosts that it may not take.
pub fn check_shortage(pool: &Pool, found: usize, foreign: &[&Machine], findings: &mut Findings) {
    let wanted: Vec<_> = foreign.iter().copied().filter(|machine| found < pool.size && pool.selects(machine)).collect();
    if let Some(first) = wanted.first() {
        let (role, hosts) = (pool.role, listed(&wanted));
        let message =
            format!("the role `{role}` is short of hosts, and these are another cluster's or in use: {hosts}");
        let hint = "Release them from that cluster first, or add other hosts.";
        findings.add(RULE.finding("hosts", message, hint).span(first.span()).named(wanted.iter().map(|it| it.name)));
    }
}

/// With no SIPCluster to choose among them, all the hosts must be of one cluster.
pub fn check_owners(machines: &[Machine], findings: &mut Findings) {
    let mut owned = machines.iter().filter_map(|machine| Some((machine, machine.owner(machine.namespace)?)));
    let Some((first, tenant)) = owned.next() else { return };
    if let Some((other, _)) = owned.find(|(_, owner)| *owner != tenant) {
        let message = format!("{} is labelled for another cluster than {}", quoted(other.name), quoted(first.name));
        let hint = "Give one cluster's hosts, or its SIPCluster to choose them.";
        findings.add(RULE.finding("hosts", message, hint).span(other.span()).named([other.name, first.name]));
    }
}
