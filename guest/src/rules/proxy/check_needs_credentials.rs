use crate::balancers::digitalocean::CheckProtocol;
use crate::balancers::{Entry, Settings};
use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Distribution};
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "check-needs-credentials",
    severity: Severity::Error,
    finds: "A health check that expects 200 from a path that needs credentials.",
    breaks: "With anonymous access off, as on kops, k3s and RKE2, `/readyz`, `/livez` and `/healthz` answer 401, so no \
        server ever counts as ready.",
    example: Example::both(
        HAPROXY,
        &[("{type: haproxy}", "{type: haproxy, healthCheck: {path: /readyz}}\n  distribution: k3s")],
        &[("{type: haproxy}", "{type: haproxy}\n  distribution: k3s")],
    ),
    check: Some(check),
};

/// The path that the balancer asks the API servers for, if the user has chosen it.
fn checked_path<'c>(cluster: &'c Cluster) -> Option<&'c str> {
    if let Some(Settings::DigitalOcean(balancer)) = cluster.settings() {
        let probe = balancer.probe(cluster);
        return probe.path.filter(|_| probe.protocol == CheckProtocol::Https && probe.port == cluster.api_port);
    }
    cluster.balancer.tuning(cluster)?.path.map(|path| &**path)
}

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(path) = checked_path(cluster) else { return };
    let is_open = cluster.distribution == Distribution::K3s && matches!(path, "/ping" | "/cacerts");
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
