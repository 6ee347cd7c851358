//! What each client dials once a balancer is installed.

use std::net::IpAddr;

use super::clients::{Route, has_kube_proxy_pods};
use super::manual_runs::join_url;
use crate::model::{Cluster, Entry, names_of};
use crate::state::installed::{Client, Dial, HostsEntry};
use crate::state::{Fact, Statement};
use crate::values::HostSet;

/// For a balancer on the hosts, which the nodes reach at `address`.
pub fn on_nodes(installed: &mut Statement, cluster: &Cluster, address: IpAddr) {
    let Some(route) = Route::balanced(cluster, Some(address)) else { return };
    let kubelet = |route: &Route| Fact::Client(Dial::new(Client::Kubelet, route.node_url(cluster)));
    let workers = cluster.node_names().without(&names_of(cluster.control_planes()));
    installed.add(&workers, kubelet(route.for_agents(cluster).as_ref().unwrap_or(&route)));
    // The kubelet of a k3s or RKE2 server talks to its own process.
    for server in cluster.control_planes().filter(|_| cluster.is_kubeadm()) {
        installed
            .add(&HostSet::one(server.name), kubelet(route.own_server(cluster, server).as_ref().unwrap_or(&route)));
    }
    if let Some(domain) = cluster.endpoint.domain {
        installed.add(cluster.node_names(), Fact::Name(HostsEntry { name: domain.to_lowercase(), address }));
    }
}

/// The clients that are the same whichever balancer there is. `joining_address` is where a joining host maps the domain.
pub fn of_cluster(installed: &mut Statement, cluster: &Cluster, joining_address: Option<IpAddr>) {
    let (Some(url), entry) = (cluster.url(), cluster.balancer.entry()) else { return };
    let users = [
        (Client::Kubelet, !entry.is_on_hosts()),
        (Client::KubeProxy, has_kube_proxy_pods(cluster)),
        (Client::Outside, entry != Entry::LocalProxy),
    ];
    installed.clients.extend(users.iter().filter(|(_, dials)| *dials).map(|(client, _)| Dial::new(*client, &url)));

    if !cluster.is_kubeadm() {
        let url = cluster.first_server().map(|server| join_url(cluster, server));
        let address = joining_address.filter(|_| cluster.endpoint.domain.is_some() && entry != Entry::LocalProxy);
        installed.clients.extend(url.map(|url| Dial { address, ..Dial::new(Client::Joining, url) }));
    } else if let Some(url) = cluster.control_plane_endpoint().map(|endpoint| format!("https://{endpoint}")) {
        let address = joining_address.filter(|_| cluster.endpoint.domain.is_some());
        installed.add(&names_of(cluster.control_planes()), Fact::Client(Dial::new(Client::Admin, &url)));
        installed
            .clients
            .extend([Dial::new(Client::ClusterInfo, &url), Dial { address, ..Dial::new(Client::Joining, url) }]);
    }
}
