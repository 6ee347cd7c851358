use crate::balancers::Entry;
use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Distribution, RKE2_API_PORT, SUPERVISOR_PORT};
use crate::rules::Rule;
use crate::rules::examples::{Example, KEEPALIVED};

pub static RULE: Rule = Rule {
    code: "fixed-port",
    severity: Severity::Error,
    finds: "RKE2 with an `apiServerPort` other than 6443, or behind a hosted balancer's node port.",
    breaks: "RKE2's servers listen on 6443 and 9345, and its nodes join on those two ports alone. So the balancer \
        reaches no server, or no node can join through it.",
    example: Example::both(
        KEEPALIVED,
        &[("  interface", "  distribution: rke2\n  apiServerPort: 7443\n  interface")],
        &[("  interface", "  distribution: rke2\n  interface")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.distribution != Distribution::Rke2 {
        return;
    }
    if cluster.api_port != RKE2_API_PORT {
        let message = format!("RKE2's API servers always listen on {RKE2_API_PORT}, not on {}", cluster.api_port);
        findings.add(RULE.finding("cluster.apiServerPort", message, format!("Write {RKE2_API_PORT}.")));
    }
    if cluster.balancer.entry() == Entry::NodePort {
        let message =
            format!("RKE2's nodes join on ports {SUPERVISOR_PORT} and {RKE2_API_PORT}, which are no node ports");
        let hint = "Use `kube-vip` or `keepalived`.";
        findings.add(RULE.finding("cluster.balancer.type", message, hint));
    }
}
