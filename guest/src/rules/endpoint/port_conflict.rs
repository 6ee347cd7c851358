use std::collections::{BTreeSet, HashSet};

use crate::balancers::{Entry, Listener, Settings};
use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Distribution, Host, KubeProxy, Role, SUPERVISOR_PORT};
use crate::rules::Rule;
use crate::rules::examples::{Example, KEEPALIVED};

pub static RULE: Rule = Rule {
    code: "port-conflict",
    severity: Severity::Error,
    finds: "Two programs on one host, or two of a balancer's node ports, with the same port.",
    breaks: "The second fails with \"address already in use\", or the Service is refused.",
    example: Example::breaking(KEEPALIVED, &[("port: 8443", "port: 6443")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    // Ports depend only on roles, so one host stands for all that have the same.
    let (mut seen_roles, mut reported) = (Vec::new(), BTreeSet::new());
    for host in &cluster.hosts {
        if seen_roles.contains(&host.roles) || !cluster.runs_balancer(host) {
            continue;
        }
        seen_roles.push(host.roles);
        let mut taken = ports_in_use(cluster, host);
        for Listener { what, port, path } in cluster.balancer.listeners(cluster, host) {
            if let Some((owner, _)) = taken.iter().find(|(_, taken)| *taken == port.0)
                && reported.insert(path)
            {
                let example = if path == "cluster.endpoint.port" && port.0 != 8443 { ", such as 8443" } else { "" };
                let message = format!("on {}, {what} and {owner} both need port {port}", host.name);
                findings
                    .add(RULE.finding(path, message, format!("Set `{path}` to a free port{example}.")).host(host.name));
            }
            taken.push((what, port.0));
        }
    }
    if let Some(Settings::Hosted(hosted)) = cluster.settings() {
        let mut taken = HashSet::from([hosted.node_port.unwrap_or(cluster.endpoint.port)]);
        if let Some(port) = hosted.worker_ports().find(|port| !taken.insert(*port)) {
            let hint = "Give `nodePort` and each of `workerPorts` a port of its own.";
            findings.add(RULE.finding("cluster.balancer.workerPorts", format!("node port {port} is used twice"), hint));
        }
    }
}

fn ports_in_use(cluster: &Cluster, host: &Host) -> Vec<(&'static str, u32)> {
    let (is_server, is_rke2) = (host.is_control_plane(), cluster.distribution == Distribution::Rke2);
    let leaves_loopback_free = host.bind_address().is_some()
        && cluster.balancer.entry() == Entry::LocalProxy
        && cluster.endpoint.port == cluster.api_port;
    let ports: [(bool, &str, &[u32]); 9] = [
        (is_server && !leaves_loopback_free, "the API server", &[cluster.api_port.0]),
        (is_server, "the controller manager", &[10257]),
        (is_server, "the scheduler", &[10259]),
        (is_server && is_rke2, "RKE2's supervisor", &[SUPERVISOR_PORT.0]),
        (is_server || host.roles.has(Role::Etcd), "etcd", &[2379, 2380, 2381]),
        (host.is_node(), "kubelet", &[10248, 10250]),
        (host.is_node() && cluster.kube_proxy != KubeProxy::Disabled, "kube-proxy", &[10249, 10256]),
        (host.is_node() && !cluster.is_kubeadm(), "the distribution's own loopback port", &[6444]),
        (host.is_pure_worker() && is_rke2, "the RKE2 agent's own balancer", &[6443]),
    ];
    let used = ports.into_iter().filter(|(applies, ..)| *applies);
    used.flat_map(|(_, owner, ports)| ports.iter().map(move |&port| (owner, port))).collect()
}
