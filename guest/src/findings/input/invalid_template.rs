use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "invalid-template",
    severity: RuleSeverity::Error,
    finds: "One of your own templates or rules that does not compile, fails, or gives YAML that does not parse.",
    breaks: "Its artifact would be missing or broken.",
    example: Example::both(
        HAPROXY,
        &[("", "templates:\n  haproxy.cfg: \"{% extends 'haproxy.cfg' %}{% block extra %}\"\n")],
        &[("", "templates:\n  haproxy.cfg: \"{% extends 'haproxy.cfg' %}{% block extra %}{% endblock %}\"\n")],
    ),
};
