use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::formats::sip::machine::Machine;
use crate::read::rules::examples::SIP;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unavailable-host",
    severity: RuleSeverity::Warning,
    finds: "A chosen BareMetalHost that Cluster API would pass over: paused, unhealthy, failed or not yet \
        available. It is chosen only for want of others.",
    breaks: "Its Machine would wait for ever.",
    example: Example::breaking(SIP, &[("spec: {networkData", "status: {errorMessage: no power}\nspec: {networkData")])
        .in_op("check"),
};

pub fn check(chosen: &Machine, findings: &mut Findings) {
    if let Some(cause) = chosen.obstacle().filter(|_| !chosen.is_in_use()) {
        let message = format!("Cluster API would not take {}: {cause}", quoted(chosen.name));
        let hint = "Make the host available, or add another that the selector matches.";
        findings.add(RULE.finding("hosts", message, hint).span(chosen.span()).named([chosen.name]));
    }
}
