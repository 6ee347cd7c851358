use super::examples::SIP;
use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "not-enough-hosts",
    severity: Severity::Error,
    finds: "A role of a SIPCluster with too few free hosts that match its selector and differ in its topology key.",
    breaks: "Only part of the cluster would be built, or two members would share a rack.",
    example: Example::breaking(SIP, &[("active: 1", "active: 3")]).in_op("check"),
    check: None,
};
