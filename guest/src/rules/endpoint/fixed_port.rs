use crate::document::Supervisor;
use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "fixed-port",
    severity: RuleSeverity::Error,
    finds: "RKE2 with an `apiServerPort` other than 6443, or behind a hosted balancer's node port.",
    breaks: "RKE2's servers listen on 6443 and 9345, and its nodes join on those two ports alone. So the balancer \
        reaches no server, or no node can join through it.",
    example: Example::both(
        KEEPALIVED,
        &[("  interface", "  distribution: rke2\n  apiServerPort: 7443\n  interface")],
        &[("  interface", "  distribution: rke2\n  interface")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(Supervisor { port, api_port }) = cluster.distribution.supervisor else { return };
    let title = cluster.distribution.title;
    if cluster.api_port != api_port {
        let message = format!("{title}'s API servers always listen on {api_port}, not on {}", cluster.api_port);
        findings.add(RULE.finding("cluster.apiServerPort", message, format!("Write {api_port}.")));
    }
    if cluster.balancer.entry() == Entry::NodePort {
        let message =
            format!("{title}'s nodes join on ports {port} and {api_port}, and a hosted balancer carries only the API");
        let hint = "Use `kube-vip` or `keepalived`.";
        findings.add(RULE.finding("cluster.balancer.type", message, hint));
    }
}
