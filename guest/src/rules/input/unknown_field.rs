use crate::findings::Severity;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "unknown-field",
    severity: Severity::Error,
    finds: "A field that the document does not have.",
    breaks: "A mistyped field would be ignored, and its default used. Keys that start with `x-` are allowed, as a \
        place for YAML anchors.",
    example: Example::breaking(HAPROXY, &[("endpoint", "endpiont")]),
    check: None,
};
