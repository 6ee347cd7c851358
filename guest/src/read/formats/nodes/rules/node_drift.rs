use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use crate::findings::examples::Example;
use crate::findings::input::invalid_value;
use crate::findings::{Finding, Findings, Rule, RuleSeverity};
use crate::model::{Addressing, Cluster, Entry, Host, State};
use crate::read::formats::nodes::object::{ClusterNode, all_in};
use crate::read::rules::examples::OBSERVED_NODE;
use crate::syntax::Node;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "node-drift",
    severity: RuleSeverity::Warning,
    finds: "A live cluster that differs from its description: a control-plane node that is not a backend, a backend \
        that is gone, or a changed address.",
    breaks: "The balancer would dial machines that are not there and pass over ones that are, until none is left.",
    example: Example::breaking(
        OBSERVED_NODE,
        &[("InternalIP, address: 192.0.2.11", "InternalIP, address: 192.0.2.21")],
    )
    .in_op("check"),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(listing) = cluster.document.observed.as_ref().and_then(|observed| observed.nodes) else { return };
    let nodes = all_in(listing.0);
    if nodes.is_empty() && !listing.0.one_or_more().iter().all(|page| page.entry("items").is_some()) {
        let hint = "Give what `kubectl get nodes -o json` prints.";
        return findings.add(invalid_value::RULE.finding("observed.nodes", "`observed.nodes` is not a NodeList", hint));
    }
    // A provider finds its own backends.
    if cluster.balancer.entry() == Entry::Provider {
        return;
    }
    let name_of = |node: &ClusterNode| node.name.str().unwrap_or_default().to_lowercase();
    let by_name: HashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (name_of(node), at)).collect();
    let host_names: HashSet<_> = cluster.hosts.iter().map(|host| host.name.to_lowercase()).collect();
    // An inventory's name for a machine need not be its node's.
    let unnamed = nodes.iter().enumerate().filter(|(_, node)| !host_names.contains(&name_of(node)));
    let by_address: HashMap<_, _> = unnamed.flat_map(|(at, node)| addresses(node).map(move |ip| (ip, at))).collect();

    let mut backends = HashSet::new();
    let is_backend = |host: &&Host| host.is_control_plane() || cluster.addressing(host) != Addressing::Nothing;
    for host in cluster.nodes().filter(is_backend) {
        let found = by_name.get(&host.name.to_lowercase()).or_else(|| by_address.get(&host.ip()?)).copied();
        backends.extend(found.filter(|_| host.is_control_plane()));
        if let Some(finding) = drift(host, found.map(|at| &nodes[at])) {
            findings.add(finding.host(host.name));
        }
    }
    for (_, node) in nodes.iter().enumerate().filter(|(at, node)| node.is_control_plane() && !backends.contains(at)) {
        let name = name_of(node);
        let message = format!("the control-plane node {} is not a backend", quoted(&name));
        let hint = "List it among the hosts with the role `control-plane`, or delete the node if it has left.";
        let path = cluster.host(&name).map_or("hosts".into(), |host| host.path("roles"));
        findings.add(RULE.finding(path, message, hint).named(node.name.str()));
    }
}

fn addresses(node: &ClusterNode) -> impl Iterator<Item = IpAddr> {
    node.internal.iter().chain(&node.external).filter_map(Node::parsed)
}

fn drift(host: &Host, node: Option<&ClusterNode>) -> Option<Finding> {
    let name = host.name;
    let Some(node) = node else {
        let hint = "Give it `state: absent` if it is gone. If it has yet to join, nothing needs to change.";
        let finding =
            RULE.finding(host.path(""), format!("{name} is a backend, but the cluster has no such node"), hint);
        return (host.state == State::Active).then_some(finding);
    };
    if host.is_control_plane() && !node.is_control_plane() {
        let message = format!("{name} is a backend, but its node is not control plane");
        return Some(RULE.finding(host.path("roles"), message, "Take the role `control-plane` from it."));
    }
    let ip = host.ip()?;
    let live: Vec<_> = addresses(node).filter(|live| live.is_ipv4() == ip.is_ipv4()).collect();
    (!live.is_empty() && !live.iter().any(|live| host.owns(*live))).then(|| {
        let message = format!("{name} is dialled at {ip}, but its node has {}", names(&live));
        RULE.finding(
            host.path_of(ip),
            message,
            format!("Change its address to {}, if the API server listens there.", live[0]),
        )
    })
}
