use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "untranslated-port",
    severity: RuleSeverity::Error,
    finds: "kube-vip with an endpoint port that is not the API servers'.",
    breaks: "kube-vip moves an address and translates no ports, so nothing listens there.",
    example: Example::breaking(KUBE_VIP, &[("192.0.2.10}", "192.0.2.10, port: 8443}")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.settings::<KubeVip>().is_some() && cluster.endpoint.port != cluster.api_port {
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
