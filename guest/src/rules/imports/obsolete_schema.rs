use super::examples::SIP;
use crate::findings::{Finding, Severity};
use crate::rules::Rule;
use crate::rules::examples::Example;

pub static RULE: Rule = Rule {
    code: "obsolete-schema",
    severity: Severity::Warning,
    finds: "A SIPCluster in one of the shapes that came before SIP's last, under the same API version.",
    breaks: "It is read here, but SIP's last version would find no load balancer in it.",
    example: Example::breaking(SIP, &[("loadBalancerControlPlane", "loadBalancer")]).in_op("check"),
    check: None,
};

pub fn finding(field: &str) -> Finding {
    let hint = "Move the balancer to `services.loadBalancerControlPlane`, or keep what `import` prints instead.";
    RULE.finding("cluster", format!("`{field}` belongs to an early shape of the SIPCluster"), hint)
}
