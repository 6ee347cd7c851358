use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Proxy};
use crate::words::count;

pub static RULE: Rule = Rule {
    code: "heavy-health-checks",
    severity: RuleSeverity::Warning,
    finds: "So many node-local proxies, probing so often, that each API server gets more than 200 TLS handshakes \
        a second.",
    breaks: "Every proxy probes every server, by default about once a second. The interval is never derived \
        from the number of hosts, because then adding a worker would reload every other's proxy.",
    example: Example::breaking(HAPROXY, &[("{type: haproxy}", "{type: haproxy, healthCheck: {interval: 5ms}}")]),
};

const HANDSHAKES_PER_SECOND: u64 = 200;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(tuning) = cluster.proxies().find(|tuning| tuning.is_local && tuning.program == Proxy::Haproxy) else {
        return;
    };
    let proxies = cluster.local_placement().count();
    let readiness = (cluster.answers_anonymously() || tuning.path.is_some()).then_some(tuning.probes);
    let questions = || [tuning.liveness].into_iter().chain(readiness);
    let load: u64 = questions().map(|probes| proxies as u64 * 1_000 / u64::from(probes.interval.0)).sum();
    if load > HANDSHAKES_PER_SECOND {
        let message = format!(
            "probing every {} from {} costs each API server {load} TLS handshakes a second",
            tuning.liveness.interval,
            count(proxies, "host")
        );
        // Two probes of one second would cut a server off that only pauses.
        let better = ((proxies * questions().count()) as u64).div_ceil(HANDSHAKES_PER_SECOND).max(2);
        let hint = format!(
            "Set `healthCheck.interval: {better}s`, which makes failover that much slower; or use `keepalived`, where only a few hosts probe."
        );
        findings.add(RULE.finding(tuning.field("healthCheck.interval"), message, hint));
    }
}
