use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "unused-endpoint-address",
    severity: RuleSeverity::Error,
    finds: "An endpoint address together with a node-local balancer.",
    breaks: "Nothing would hold that address: each node dials its own loopback. Either the address or the type is \
        not what was meant.",
    example: Example::breaking(HAPROXY, &[("api.example.org", "api.example.org, address: 192.0.2.10")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let is_local = cluster.balancer.entry() == Entry::LocalProxy;
    for (address, path) in cluster.endpoint.addresses().filter(|(address, _)| is_local && !address.is_loopback()) {
        let message = format!("the endpoint has the address {address}, but a node-local balancer puts nothing there");
        let hint = format!(
            "Remove it (`--set {path}=`), or choose `kube-vip`, `keepalived` or `external`. With `localProxy: true`, the nodes keep their proxies."
        );
        findings.add(RULE.finding(path, message, hint));
    }
}
