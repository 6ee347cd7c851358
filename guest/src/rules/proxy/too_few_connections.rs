use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Tuning};

pub static RULE: Rule = Rule {
    code: "too-few-connections",
    severity: RuleSeverity::Warning,
    finds: "A shared haproxy whose `maxConnections` is below four for each node. In an audit, also any `maxconn` \
        below 1,000.",
    breaks: "kubelet, kube-proxy and the network plugin each keep a connection open. Beyond the limit, new ones \
        wait for ever.",
    example: Example::breaking(
        KEEPALIVED,
        &[
            ("routerId: 77", "routerId: 77, maxConnections: 16"),
            ("", "  - {name: worker-1, roles: [worker]}\n  - {name: worker-2, roles: [worker]}\n"),
        ],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(tuning) = cluster.proxies().find(|tuning| !tuning.is_local && !cluster.has_proxy_beside) else { return };
    let nodes = cluster.nodes().count();
    if nodes * Tuning::CONNECTIONS_OF_A_NODE > tuning.max_connections as usize {
        let message =
            format!("{nodes} nodes may need more than the {} connections that haproxy holds", tuning.max_connections);
        let hint = format!("Set `maxConnections: {}`. haproxy needs two file descriptors for each.", nodes * 8);
        findings.add(RULE.finding("cluster.balancer.maxConnections", message, hint));
    }
}
