use super::examples::KOPS;
use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "unfiltered-api",
    severity: Severity::Warning,
    finds: "An API that anyone can connect to: an Exoscale whitelist of the whole internet, or a kops Cluster's \
        `Internal` type or client list, which kops does not apply on DigitalOcean.",
    breaks: "The API is exposed, perhaps without anyone knowing.",
    example: Example::breaking(KOPS, &[("[0.0.0.0/0]", "[198.51.100.0/24]")]).in_op("check"),
    check: None,
};
