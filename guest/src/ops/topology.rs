//! Who connects to what, for hosts that draw it or probe it.

use super::spare_address::spare_address;
use crate::document::Listener;
use crate::model::{Cluster, Entry, Host, State};
use crate::response::{ProbeTarget, Topology, TopologyEntry, TopologyHost, TopologyListener};
use crate::values::socket;

pub fn topology(cluster: &Cluster) -> Topology {
    let host = |host: &Host| TopologyHost {
        name: host.name.clone(),
        roles: host.roles.iter().collect(),
        state: host.state,
        backend: host.is_control_plane() && host.state == State::Active,
        runs_balancer: cluster.runs_balancer(host),
        has_local_proxy: cluster.has_proxy_beside && host.state != State::Absent && cluster.needs_loopback(host),
        address: host.ip(),
    };
    let listener = |listener: &Listener| {
        Some(TopologyListener {
            name: listener.name(),
            port: listener.port?,
            target_port: listener.target_port()?,
            addresses: listener.addresses.iter().flatten().map(ToString::to_string).collect(),
            to: listener.role(),
        })
    };
    Topology {
        balancer: cluster.balancer_type,
        entry: TopologyEntry {
            kind: cluster.balancer.entry(),
            port: cluster.endpoint.port,
            address: cluster.balancer.address(cluster),
            address6: cluster.endpoint.address6,
            domain: cluster.endpoint.domain.map(ToString::to_string),
        },
        api_server_port: cluster.api_port,
        hosts: cluster.hosts.iter().map(host).collect(),
        listeners: cluster.balancer.listeners().iter().filter_map(listener).collect(),
        local_proxy_port: cluster.has_proxy_beside.then(|| cluster.local_port()),
        metrics_port: cluster.balancer.metrics_port(cluster),
        spare_address: spare_address(cluster),
    }
}

/// The backends, and the endpoint unless it is on each node's own loopback.
pub fn probe_targets(cluster: &Cluster) -> Vec<ProbeTarget> {
    let server_name = cluster.dialled_host().unwrap_or_else(|| "kubernetes".into());
    let target = |address, host| ProbeTarget { address, server_name: server_name.clone(), host };
    let entry = cluster.balancer.address(cluster).map(|address| address.to_string()).or(cluster.dialled_host());
    let entry = entry
        .into_iter()
        .chain(cluster.endpoint.address6.map(|address| address.to_string()))
        .filter(|_| cluster.balancer.entry() != Entry::LocalProxy)
        .map(|host| target(socket(host, cluster.endpoint.port), None));
    let backend = |host: &Host| Some(target(socket(host.ip()?, cluster.api_port), Some(host.name.clone())));
    entry.chain(cluster.control_planes().filter_map(backend)).collect()
}
