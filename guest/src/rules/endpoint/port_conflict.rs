use std::collections::{BTreeSet, HashSet};

use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry, Host, KubeProxy, OpenPort, Role};

pub static RULE: Rule = Rule {
    code: "port-conflict",
    severity: RuleSeverity::Error,
    finds: "Two programs on one host, or two of a balancer's node ports, with the same port. What a listener leads to \
        counts as a program.",
    breaks: "The second fails with \"address already in use\", or the Service is refused.",
    example: Example::breaking(KEEPALIVED, &[("port: 8443", "port: 6443")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    // One host stands for all that open the same ports.
    let kind_of = |host: &Host| (host.roles, host.state, host.bind_address().is_some());
    let (mut seen, mut reported) = (Vec::new(), BTreeSet::new());
    for host in cluster.present() {
        let kind = kind_of(host);
        if seen.contains(&kind) {
            continue;
        }
        seen.push(kind);
        let mut taken = ports_in_use(cluster, host);
        for OpenPort { what, port, path } in cluster.open_ports(host) {
            if let Some((owner, _)) = taken.iter().find(|(_, taken)| *taken == port.0)
                && reported.insert(path.clone())
            {
                let example = if path == "cluster.endpoint.port" && port.0 != 8443 { ", such as 8443" } else { "" };
                let message = format!("on {}, {what} and {owner} both need port {port}", host.name);
                let hint = format!("Set `{path}` to a free port{example}.");
                let alike = cluster.present().filter(|other| kind_of(other) == kind).map(|other| other.name);
                findings.add(RULE.finding(path, message, hint).hosts(alike));
            }
            taken.push((what, port.0));
        }
    }
    let balancer = cluster.balancer;
    for (what, all) in [("node port", balancer.node_ports(cluster)), ("port", balancer.service_ports())] {
        let mut taken = HashSet::new();
        for (ports, path) in all {
            if let Some(port) = ports.ports().find(|port| !taken.insert(*port)) {
                let hint = "Give `nodePort`, each of `workerPorts` and each listener a port of its own.";
                return findings.add(RULE.finding(path, format!("{what} {port} is used twice"), hint));
            }
        }
    }
}

fn ports_in_use(cluster: &Cluster, host: &Host) -> Vec<(String, u32)> {
    let (is_server, distribution) = (host.is_control_plane(), cluster.distribution);
    // A shared proxy is on all addresses, and so also on the one that the server is bound to.
    let shares_port = cluster.balancer.entry() != Entry::LocalProxy
        && cluster.runs_balancer(host)
        && cluster.endpoint.port == cluster.api_port;
    let leaves_loopback_free = host.bind_address().is_some()
        && cluster.local_proxy().is_some()
        && cluster.local_port() == cluster.api_port
        && !shares_port;
    let ports: [(bool, &str, &[u32]); 6] = [
        (is_server && !leaves_loopback_free, "the API server", &[cluster.api_port.0]),
        (is_server, "the controller manager", &[10257]),
        (is_server, "the scheduler", &[10259]),
        (is_server || host.roles.has(Role::Etcd), "etcd", &[2379, 2380, 2381]),
        (host.is_node(), "kubelet", &[10248, 10250]),
        (host.is_node() && cluster.kube_proxy != KubeProxy::Disabled, "kube-proxy", &[10249, 10256]),
    ];
    let used = ports.into_iter().filter(|(applies, ..)| *applies);
    let mut used: Vec<_> = used.flat_map(|(_, owner, ports)| ports.iter().map(|&port| (owner.into(), port))).collect();
    if let Some(agent) = distribution.agent.as_ref().filter(|_| host.is_node()) {
        used.push(("the distribution's own loopback port".into(), agent.loopback_port.0));
    }
    for listener in cluster.balancer.listeners().iter().filter(|listener| listener.leads_to(host)) {
        let ports = listener.target_port().into_iter().chain(listener.check_port());
        used.extend(ports.map(|port| (format!("the server behind `{}`", listener.name()), port.0)));
    }
    match distribution.supervisor {
        Some(supervisor) if is_server => used.push((format!("{}'s supervisor", distribution.title), supervisor.port.0)),
        Some(supervisor) if host.is_node() => {
            used.push((format!("the {} agent's own balancer", distribution.title), supervisor.api_port.0));
        }
        _ => {}
    }
    used
}
