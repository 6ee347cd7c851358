use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBE_VIP};

pub static RULE: Rule = Rule {
    code: "untranslated-port",
    severity: Severity::Error,
    finds: "kube-vip with an endpoint port that is not the API servers'.",
    breaks: "kube-vip moves an address and translates no ports, so nothing listens there.",
    example: Example::breaking(KUBE_VIP, &[("192.0.2.10}", "192.0.2.10, port: 8443}")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::kube_vip(cluster).is_some() && cluster.endpoint.port != cluster.api_port {
        let message = format!(
            "clients would dial port {} of the VIP, but the API servers listen on {}",
            cluster.endpoint.port, cluster.api_port
        );
        findings.add(RULE.finding(
            "cluster.endpoint.port",
            message,
            "Make `endpoint.port` and `apiServerPort` equal, or use `keepalived`.",
        ));
    }
}
