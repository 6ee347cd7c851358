use super::examples::SIP;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unavailable-host",
    severity: Severity::Warning,
    finds: "A chosen BareMetalHost that Cluster API would pass over: paused, unhealthy, failed or not yet \
        available. It is chosen only for want of others.",
    breaks: "Its Machine would wait for ever.",
    example: Example::breaking(SIP, &[("spec: {networkData", "status: {errorMessage: no power}\nspec: {networkData")])
        .in_op("check"),
    check: None,
};

pub fn finding(host: &str, cause: &str) -> Finding {
    let message = format!("Cluster API would not take {}: {cause}", quoted(host));
    RULE.finding("hosts", message, "Make the host available, or add another that the selector matches.")
}
