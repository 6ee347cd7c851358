use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::rules::examples::KOPS;
use crate::syntax::{Node, Span};

pub static RULE: Rule = Rule {
    code: "no-balancer-requested",
    severity: RuleSeverity::Warning,
    finds: "A kops Cluster that asks for no load balancer.",
    breaks: "kops would neither put a balancer's address in the certificates nor send clients there, so none is made.",
    example: Example::breaking(KOPS, &[("{loadBalancer: {type: Public}}", "{dns: {}}")]).in_op("check"),
};

/// Tells whether the Cluster with this `spec` breaks the rule.
pub fn check(spec: &Node, findings: &mut Findings) -> bool {
    let is_missing = spec.at("api.loadBalancer").is_blank();
    if is_missing {
        let message = "this Cluster has no `api.loadBalancer`, so kops would not use the balancer";
        let finding = RULE.finding("cluster.balancer", message, "Add `api: {loadBalancer: {type: Public}}`.");
        findings.add(finding.span(place_of_request(spec)));
    }
    is_missing
}

/// Where the Cluster asks for its balancer, or should.
pub fn place_of_request(spec: &Node) -> Span {
    let request = spec.get("api").entry("loadBalancer").filter(|entry| !entry.node.is_blank());
    request.or(spec.entry("api")).map_or(spec.span, |entry| entry.key_span)
}
