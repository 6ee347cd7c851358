use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::Duration;

pub static RULE: Rule = Rule {
    code: "short-idle-timeout",
    severity: RuleSeverity::Warning,
    finds: "An idle timeout of less than an hour. In an haproxy.cfg, that is `timeout tunnel`, or else the shorter of \
        `timeout client` and `timeout server`.",
    breaks: "Quiet `kubectl exec`, `logs -f` and port-forward sessions are cut, and so are watches.",
    example: Example::both(
        HAPROXY,
        &[("{type: haproxy}", "{type: haproxy, timeouts: {idle: 30s}}")],
        &[("{type: haproxy}", "{type: haproxy, timeouts: {idle: 2h}}")],
    ),
};

pub const SHORTEST: Duration = Duration::seconds(3_600);

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for tuning in cluster.proxies().filter(|tuning| tuning.idle < SHORTEST) {
        let message = format!("a connection that is quiet for {} is cut", tuning.idle);
        findings.add(RULE.finding(
            tuning.field("timeouts.idle"),
            message,
            "Use 1h or more. Health checks, not this timeout, deal with dead servers.",
        ));
    }
}
