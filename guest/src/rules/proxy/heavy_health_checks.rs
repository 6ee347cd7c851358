use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry, Proxy};
use crate::words::count;

pub static RULE: Rule = Rule {
    code: "heavy-health-checks",
    severity: RuleSeverity::Warning,
    finds: "So many node-local proxies, probing so often, that each API server gets more than 200 TLS handshakes \
        a second.",
    breaks: "Every proxy probes every server, twice where readiness is checked too. The interval is never derived \
        from the number of hosts, because then adding a worker would reload every other's proxy.",
    example: Example::breaking(HAPROXY, &[("{type: haproxy}", "{type: haproxy, healthCheck: {interval: 5ms}}")]),
};

const HANDSHAKES_PER_SECOND: u64 = 200;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let is_local = cluster.balancer.entry() == Entry::LocalProxy;
    let Some(tuning) = cluster.balancer.tuning(cluster).filter(|tuning| is_local && tuning.program == Proxy::Haproxy)
    else {
        return;
    };
    let proxies = cluster.placement().count();
    let probes = proxies as u64 * if cluster.answers_anonymously() || tuning.path.is_some() { 2 } else { 1 };
    let load = probes * 1_000 / u64::from(tuning.interval.0);
    if load > HANDSHAKES_PER_SECOND {
        let message = format!(
            "probing every {} from {} costs each API server {load} TLS handshakes a second",
            tuning.interval,
            count(proxies, "host")
        );
        let better = probes.div_ceil(HANDSHAKES_PER_SECOND);
        let hint = format!(
            "Set `healthCheck.interval: {better}s`, which makes failover that much slower; or use `keepalived`, where only a few hosts probe."
        );
        findings.add(RULE.finding("cluster.balancer.healthCheck.interval", message, hint));
    }
}
