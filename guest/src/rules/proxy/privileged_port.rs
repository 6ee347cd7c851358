use crate::balancers::{Listener, Settings};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "privileged-port",
    severity: Severity::Note,
    finds: "A node-local haproxy that must listen on a port below 1024.",
    breaks: "Nothing. Its pod starts as root, with four capabilities, to bind the port; haproxy then serves as user 99.",
    example: Example::breaking(HAPROXY, &[("api.example.org", "api.example.org, port: 443")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(host) = cluster.placement().next().filter(|_| matches!(cluster.settings(), Some(Settings::Haproxy(_))))
    else {
        return;
    };
    for Listener { what, port, path } in
        cluster.balancer.listeners(cluster, host).into_iter().filter(|listener| listener.port.is_privileged())
    {
        let message = format!("haproxy starts as root, so that {what} can have port {port}");
        findings.add(RULE.finding(path, message, "To have no process of it run as root, use a port above 1023."));
    }
}
