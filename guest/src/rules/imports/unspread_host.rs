use super::examples::SIP;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unspread-host",
    severity: Severity::Warning,
    finds: "A chosen BareMetalHost that lacks its role's topology label, or shares its value with another.",
    breaks: "Hosts that look spread out may fail together.",
    example: Example::breaking(SIP, &[(", rack: r1", "")]).in_op("check"),
    check: None,
};

pub fn unlabelled(host: &str, key: &str) -> Finding {
    let message = format!("{} has no label {}, so it may be next to any other host", quoted(host), quoted(key));
    RULE.finding("hosts", message, "Add the label to the BareMetalHost.")
}
