use super::examples::SIP;
use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "foreign-host",
    severity: Severity::Error,
    finds: "A BareMetalHost that this cluster needs, and that is labelled for another.",
    breaks: "Taking it would pull a machine out of a running cluster.",
    example: Example::breaking(SIP, &[("rack: r1", "rack: r1, sip.airshipit.org/cluster-name: tenant-b")])
        .in_op("check"),
    check: None,
};
