use super::examples::CLUSTER_API;
use crate::findings::examples::Example;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::syntax::Span;
use crate::words::some_of;

pub static RULE: Rule = Rule {
    code: "unchecked-variable",
    severity: RuleSeverity::Note,
    finds: "A field that `-o capi` or `fn` passes on as a `${VARIABLE}` of clusterctl.",
    breaks: "No rule has seen the value that the machines will get. `endpoint.address` must come out as an IPv4 \
        address, and `endpoint.address6` as one in IPv6.",
    example: Example::breaking(CLUSTER_API, &[("192.0.2.10", "\"${VIP}\"")]).in_op("render -o capi"),
};

pub fn finding(fields: &[(String, Span)]) -> Option<Finding> {
    let (path, span) = fields.first()?;
    let all = some_of(fields.iter().map(|(path, _)| format!("`{path}`")), 6);
    let hint = "To check the values, run the same command on what `clusterctl generate` prints.";
    Some(RULE.finding(path, format!("a variable is passed on unchecked in {all}"), hint).span(*span))
}
