use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::read::rules::examples::SIP;
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    code: "obsolete-schema",
    severity: RuleSeverity::Warning,
    finds: "A SIPCluster in one of the shapes that came before SIP's last, under the same API version.",
    breaks: "It is read here, but SIP's last version would find no load balancer in it.",
    example: Example::breaking(SIP, &[("loadBalancerControlPlane", "loadBalancer")]).in_op("check"),
};

pub fn check(spec: &Node, findings: &mut Findings) {
    if let Some(old) = spec.entry("infra").or(spec.get("services").entry("loadBalancer")) {
        let message = format!("`{}` belongs to an early shape of the SIPCluster", old.key);
        let hint = "Move the balancer to `services.loadBalancerControlPlane`, or keep what `import` prints instead.";
        findings.add(RULE.finding("cluster", message, hint).span(old.key_span));
    }
}
