use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "missing-domain",
    severity: RuleSeverity::Note,
    finds: "A node-local balancer with no endpoint domain.",
    breaks: "A node has no proxy until it has joined. With no name to map, it can join through one fixed server \
        only, and all nodes dial 127.0.0.1, which kubeadm's certificates do not name by default.",
    example: Example::breaking(HAPROXY, &[("  endpoint: {domain: api.example.org}\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.balancer.entry() == Entry::LocalProxy && cluster.endpoint.domain.is_none() {
        let message = "with no domain, nodes dial 127.0.0.1, and new ones can join through one server only";
        findings.add(RULE.finding("cluster.endpoint.domain", message, "Set `endpoint.domain`. It need not be in DNS."));
    }
}
