use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "slow-failover",
    severity: Severity::Warning,
    finds: "A balancer that keeps sending traffic to a failed server for more than a minute, or never notices \
        that it has failed.",
    breaks: "A share of all API requests hangs or fails for that long, and nodes can turn NotReady.",
    example: Example::breaking(HAPROXY, &[("haproxy", "nginx")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if let Some(slowness) = cluster.balancer.slowness(cluster) {
        findings.add(RULE.finding(slowness.path, slowness.message, slowness.hint));
    }
}
