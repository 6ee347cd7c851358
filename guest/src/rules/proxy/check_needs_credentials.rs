use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Distribution};
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "check-needs-credentials",
    severity: Severity::Error,
    finds: "A health check that expects 200 from a path that needs credentials.",
    breaks: "With anonymous access off, as on k3s and RKE2, `/readyz`, `/livez` and `/healthz` answer 401, so no \
        server ever counts as ready.",
    example: Example::both(
        HAPROXY,
        &[("{type: haproxy}", "{type: haproxy, healthCheck: {path: /readyz}}\n  distribution: k3s")],
        &[("{type: haproxy}", "{type: haproxy}\n  distribution: k3s")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(path) = cluster.balancer.tuning(cluster).and_then(|tuning| tuning.path) else { return };
    let is_open = cluster.distribution == Distribution::K3s && matches!(&**path, "/ping" | "/cacerts");
    if !cluster.answers_anonymously() && !is_open {
        let hint = "Remove `path`, so that fairlead picks a check that works; or set `cluster.anonymousAuth: true` if that is so.";
        findings.add(RULE.finding(
            "cluster.balancer.healthCheck.path",
            format!("`{path}` answers 401 without credentials on this cluster"),
            hint,
        ));
    }
}
