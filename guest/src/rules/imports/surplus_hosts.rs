use super::examples::{CLAIMED_HERE, SIP};
use crate::document::Role;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::words::{count, names, quoted};

pub static RULE: Rule = Rule {
    code: "surplus-hosts",
    severity: Severity::Error,
    finds: "More hosts labelled for a role of a SIPCluster than its `count` asks for.",
    breaks: "Dropping one at random would be a scale-down that nobody planned. SIP itself claims yet more hosts.",
    example: Example::both(SIP, &[CLAIMED_HERE, ("active: 1", "active: 0")], &[CLAIMED_HERE]).in_op("check"),
    check: None,
};

pub fn finding(hosts: &[&str], role: Role, wanted: usize) -> Finding {
    let listed = names(hosts.iter().map(|host| quoted(host)));
    let message = format!(
        "the role `{role}` asks for {}, but has {} labelled already: {listed}",
        count(wanted, "host"),
        hosts.len()
    );
    RULE.finding(
        "hosts",
        message,
        "Raise `count`, or take the `sip.airshipit.org/` labels off the hosts that should leave.",
    )
}
