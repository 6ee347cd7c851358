use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "check-needs-credentials",
    severity: RuleSeverity::Error,
    finds: "A health check that expects 200 from a path that needs credentials.",
    breaks: "With anonymous access off, as on kops, k3s and RKE2, `/readyz`, `/livez` and `/healthz` answer 401, so no \
        server ever counts as ready.",
    example: Example::both(
        HAPROXY,
        &[("{type: haproxy}", "{type: haproxy, healthCheck: {path: /readyz}}\n  distribution: k3s")],
        &[("{type: haproxy}", "{type: haproxy}\n  distribution: k3s")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(path) = cluster.balancer.checked_path(cluster) else { return };
    let is_open = cluster.distribution.open_paths.contains(&path);
    if !cluster.answers_anonymously() && !is_open {
        let cure = if cluster.balancer.entry() == Entry::Provider {
            "State `protocol: tcp` and no `path`"
        } else {
            "Remove `path`, so that fairlead picks a check that works"
        };
        findings.add(RULE.finding(
            "cluster.balancer.healthCheck.path",
            format!("`{path}` answers 401 without credentials on this cluster"),
            format!("{cure}; or set `cluster.anonymousAuth: true` if that is so."),
        ));
    }
}
