use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::{Machine, listed};
use crate::read::rules::examples::SIP;

pub static RULE: Rule = Rule {
    code: "passed-over-host",
    severity: RuleSeverity::Note,
    finds: "A free BareMetalHost that was next in turn, but has no static address on the load-balanced interface. A \
        spare is chosen in its place, as SIP does.",
    breaks: "Nothing now. The site has a spare less than it seems to.",
    example: Example::breaking(
        SIP,
        &[(
            "",
            "---\napiVersion: metal3.io/v1alpha1\nkind: BareMetalHost\nmetadata: {name: cp-0, labels: {flavor: small, rack: r0}}\n",
        )],
    ),
};

pub fn check(machines: &[&Machine], findings: &mut Findings) {
    if let Some(first) = machines.first() {
        let message = format!("these hosts were not chosen, because they have no static address: {}", listed(machines));
        let hint = "Give each a network-data Secret with a static address on `nodeInterfaceId`.";
        findings.add(RULE.finding("hosts", message, hint).span(first.span()).named(machines.iter().map(|it| it.name)));
    }
}
