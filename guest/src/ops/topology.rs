//! Who connects to what, for hosts that draw it or probe it.

use crate::model::{Cluster, Entry, Host, State};
use crate::response::{ProbeTarget, Topology, TopologyEntry, TopologyHost};
use crate::values::socket;

pub fn topology(cluster: &Cluster) -> Topology {
    let host = |host: &Host| TopologyHost {
        name: host.name.clone(),
        roles: host.roles.iter().collect(),
        state: host.state,
        backend: host.is_control_plane() && host.state == State::Active,
        runs_balancer: cluster.runs_balancer(host),
        address: host.ip(),
    };
    Topology {
        balancer: cluster.balancer_type,
        entry: TopologyEntry {
            kind: cluster.balancer.entry(),
            port: cluster.endpoint.port,
            address: cluster.balancer.address(cluster),
            domain: cluster.endpoint.domain.map(ToString::to_string),
        },
        api_server_port: cluster.api_port,
        hosts: cluster.hosts.iter().map(host).collect(),
    }
}

/// The backends, and the endpoint unless it is on each node's own loopback.
pub fn probe_targets(cluster: &Cluster) -> Vec<ProbeTarget> {
    let server_name = cluster.dialled_host().unwrap_or_else(|| "kubernetes".into());
    let target = |address, host| ProbeTarget { address, server_name: server_name.clone(), host };
    let entry = cluster.balancer.address(cluster).map(|address| address.to_string()).or(cluster.dialled_host());
    let entry = entry
        .filter(|_| cluster.balancer.entry() != Entry::LocalProxy)
        .map(|host| target(socket(host, cluster.endpoint.port), None));
    let backend = |host: &Host| Some(target(socket(host.ip()?, cluster.api_port), Some(host.name.clone())));
    entry.into_iter().chain(cluster.control_planes().filter_map(backend)).collect()
}
