use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::{Machine, listed};
use crate::read::formats::sip::pool::Pool;
use crate::read::rules::examples::{CLAIMED_HERE, SIP};
use crate::words::count;

pub static RULE: Rule = Rule {
    code: "surplus-hosts",
    severity: RuleSeverity::Error,
    finds: "More hosts labelled for a role of a SIPCluster than its `count` asks for.",
    breaks: "Dropping one at random would be a scale-down that nobody planned. SIP itself claims yet more hosts.",
    example: Example::both(SIP, &[CLAIMED_HERE, ("active: 1", "active: 0")], &[CLAIMED_HERE]).in_op("check"),
};

/// `claimed` are the hosts that are labelled for the pool already.
pub fn check(pool: &Pool, claimed: &[&Machine], findings: &mut Findings) {
    if claimed.len() > pool.size {
        let (role, wanted) = (pool.role, count(pool.size, "host"));
        let message = format!(
            "the role `{role}` asks for {wanted}, but has {} labelled already: {}",
            claimed.len(),
            listed(claimed)
        );
        let hint = "Raise `count`, or take the `sip.airshipit.org/` labels off the hosts that should leave.";
        findings.add(RULE.finding("hosts", message, hint).span(pool.span).named(claimed.iter().map(|it| it.name)));
    }
}

/// `claimed` are the cluster's hosts that no pool has taken.
pub fn check_roleless(claimed: &[&Machine], findings: &mut Findings) {
    if let Some(first) = claimed.first() {
        let hosts = count(claimed.len(), "host");
        let message = format!("{hosts} labelled for this cluster, but for no role that it has: {}", listed(claimed));
        let hint = "Add the role under `spec.nodes`, or take the `sip.airshipit.org/` labels off.";
        findings.add(RULE.finding("hosts", message, hint).span(first.span()).named(claimed.iter().map(|it| it.name)));
    }
}
