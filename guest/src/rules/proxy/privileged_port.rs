use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry, OpenPort, Proxy};

pub static RULE: Rule = Rule {
    code: "privileged-port",
    severity: RuleSeverity::Note,
    finds: "A node-local haproxy that must listen on a port below 1024.",
    breaks: "Nothing. Its pod starts as root, with four capabilities, to bind the port; haproxy then serves as user 99.",
    example: Example::breaking(HAPROXY, &[("api.example.org", "api.example.org, port: 443")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let is_local_haproxy = cluster.balancer.entry() == Entry::LocalProxy
        && cluster.balancer.tuning(cluster).is_some_and(|tuning| tuning.program == Proxy::Haproxy);
    let Some(host) = cluster.placement().next().filter(|_| is_local_haproxy) else {
        return;
    };
    for OpenPort { what, port, path } in
        cluster.balancer.open_ports(cluster, host).into_iter().filter(|listener| listener.port.is_privileged())
    {
        let message = format!("haproxy starts as root, so that {what} can have port {port}");
        findings.add(RULE.finding(path, message, "To have no process of it run as root, use a port above 1023."));
    }
}
