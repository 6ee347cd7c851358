use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Failover, Proxy};

pub static RULE: Rule = Rule {
    code: "slow-failover",
    severity: RuleSeverity::Warning,
    finds: "A balancer that keeps sending traffic to a failed server for more than a minute, or never notices \
        that it has failed. In an audit, the limit is 15 seconds for a dead server and for the VIP's move.",
    breaks: "A share of all API requests hangs or fails for that long, and nodes can turn NotReady.",
    example: Example::breaking(HAPROXY, &[("haproxy", "nginx")]),
};

const SLOW_SECONDS: u32 = 60;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for tuning in cluster.proxies() {
        let seconds = tuning.detection_seconds();
        if tuning.program == Proxy::Nginx {
            let message = "nginx has no active health checks: a server that is frozen, or shutting down but still \
                accepting, keeps its share of traffic";
            let hint = "Set `type: haproxy`, which takes such a server out within seconds.";
            findings.add(RULE.finding(tuning.field("type"), message, hint));
        } else if seconds > SLOW_SECONDS.into() {
            let message = format!("with these checks, a frozen server keeps its clients for up to {seconds} seconds");
            let hint = "Lower `interval`, `timeout` or `fall`, or leave all three to their defaults.";
            findings.add(RULE.finding(tuning.field("healthCheck"), message, hint));
        }
    }
    let (field, message, hint) = match cluster.balancer.failover(cluster) {
        Some(Failover::ProviderProbes { out_seconds, back_seconds }) if out_seconds > SLOW_SECONDS => (
            "healthCheck",
            format!(
                "with these checks, a dead droplet keeps its share of connections for about {out_seconds} seconds, and a recovered one waits about {back_seconds}"
            ),
            "Set `healthCheck: {interval: 5s, timeout: 3s, fall: 2, rise: 2}`, for about 10 seconds each.",
        ),
        Some(Failover::Lease { seconds }) if seconds > SLOW_SECONDS => (
            "lease",
            format!("after its holder dies, the VIP is gone for up to {seconds} seconds"),
            "Lower `lease.duration`. The default is 15.",
        ),
        _ => return,
    };
    findings.add(RULE.finding(format!("cluster.balancer.{field}"), message, hint));
}
