use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, names_of};

pub static RULE: Rule = Rule {
    code: "single-point-of-failure",
    severity: RuleSeverity::Warning,
    finds: "One machine that takes the whole API down with it: the only control-plane host, the only holder of a \
        VIP, or a balancer's only replica.",
    breaks: "The cluster looks highly available and is not.",
    example: Example::breaking(
        HAPROXY,
        &[
            ("cp-2, roles: [control-plane]", "cp-2, roles: [worker]"),
            ("cp-3, roles: [control-plane]", "cp-3, roles: [worker]"),
        ],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::may_be_miscounted(findings) {
        return;
    }
    let servers = names_of(cluster.active_control_planes());
    let holders = names_of(cluster.placement().take(2));
    let (path, message, hint, only) = match (&*servers, &*holders) {
        ([only], _) => (
            "hosts",
            format!("{only} is the only active control-plane host"),
            "Use three, so that the API survives the loss of one.",
            Some(only),
        ),
        (_, [only]) if cluster.vip().is_some() => (
            "hosts",
            format!("only {only} can hold the VIP"),
            "Add a second host with the role `balancer`.",
            Some(only),
        ),
        _ if cluster.balancer.has_one_replica() => {
            ("cluster.balancer.replicas", "the balancer has one replica".into(), "Use two or more.", None)
        }
        _ => return,
    };
    findings.add(RULE.finding(path, message, hint).hosts(only));
}
