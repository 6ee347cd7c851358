use std::collections::HashSet;

use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::Machine;
use crate::read::formats::sip::pool::Pool;
use crate::read::rules::examples::SIP;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unspread-host",
    severity: RuleSeverity::Warning,
    finds: "A chosen BareMetalHost that lacks its role's topology label, or shares its value with another.",
    breaks: "Hosts that look spread out may fail together.",
    example: Example::breaking(SIP, &[(", rack: r1", "")]).in_op("check"),
};

/// Hosts that were claimed earlier stay, even if two of them are in one place.
pub fn check_claimed<'n>(pool: &Pool<'n>, claimed: &[&Machine<'n, '_>], findings: &mut Findings) {
    let mut used = HashSet::new();
    for machine in claimed {
        if let Some((key, value)) = pool.places(machine).filter(|place| !used.insert(*place)).last() {
            let [name, value, key] = [machine.name, value, key].map(quoted);
            let message = format!("{name} shares {value} for {key} with another host of its role");
            let hint = "Replace one of the two with a host from elsewhere.";
            findings.add(RULE.finding("hosts", message, hint).span(machine.span()).named([machine.name]));
        }
    }
}

pub fn check_label(pool: &Pool, chosen: &Machine, findings: &mut Findings) {
    if let Some(key) = pool.missing_key(chosen) {
        let message =
            format!("{} has no label {}, so it may be next to any other host", quoted(chosen.name), quoted(key));
        findings.add(
            RULE.finding("hosts", message, "Add the label to the BareMetalHost.")
                .span(chosen.span())
                .named([chosen.name]),
        );
    }
}
