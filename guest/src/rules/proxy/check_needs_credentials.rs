use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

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
    const OF_PROXY: &str = "Remove `path`, so that fairlead picks a check that works";
    let of_proxies = cluster.proxies().filter_map(|it| Some((&**it.path?, it.field("healthCheck.path"), OF_PROXY)));
    let of_provider = cluster.balancer.checked_path(cluster);
    let of_provider = of_provider
        .map(|path| (path, "cluster.balancer.healthCheck.path".into(), "State `protocol: tcp` and no `path`"));
    for (path, field, cure) in of_proxies.chain(of_provider) {
        if !cluster.answers_anonymously() && !cluster.distribution.open_paths.contains(&path) {
            findings.add(RULE.finding(
                field,
                format!("`{path}` answers 401 without credentials on this cluster"),
                format!("{cure}; or set `cluster.anonymousAuth: true` if that is so."),
            ));
        }
    }
}
