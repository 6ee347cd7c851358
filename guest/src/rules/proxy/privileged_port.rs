use crate::balancers::{Listener, Settings};
use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "privileged-port",
    severity: Severity::Warning,
    finds: "A node-local haproxy that must listen on a port below 1024.",
    breaks: "Its pod does not run as root, so it cannot bind the port unless the node allows that.",
    example: Example::breaking(HAPROXY, &[("api.example.org", "api.example.org, port: 443")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(host) = cluster.placement().next().filter(|_| matches!(cluster.settings(), Some(Settings::Haproxy(_))))
    else {
        return;
    };
    for Listener { what, port, path } in
        cluster.balancer.listeners(cluster, host).into_iter().filter(|listener| listener.port.0 < 1024)
    {
        let hint =
            format!("Use a higher port, or set the sysctl `net.ipv4.ip_unprivileged_port_start={port}` on the nodes.");
        findings.add(RULE.finding(path, format!("{what} runs as user 99, which may not bind port {port}"), hint));
    }
}
