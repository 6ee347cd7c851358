//! Who is in the cluster, and what each client dials, once a balancer is installed.

use std::net::IpAddr;

use super::Route;
use crate::model::{Cluster, Entry, Host, KubeProxy, State, names_of};
use crate::state::installed::{Client, Dial, HostsEntry};
use crate::state::{ApiServer, Entrance, Fact, Members, Statement};
use crate::values::{HostSet, Port, url, usability};

pub fn server(cluster: &Cluster, host: &Host) -> ApiServer {
    ApiServer {
        host: host.name.clone(),
        address: usable_address(host),
        bind_address: host.bind_address(),
        port: cluster.api_port,
        draining: host.state != State::Active,
    }
}

pub fn members(cluster: &Cluster) -> Members {
    let kind = cluster.balancer.entry();
    let entrance = Entrance {
        kind,
        domain: cluster.endpoint.domain.map(|domain| domain.to_string()),
        address: cluster.balancer.address(cluster).filter(|_| kind != Entry::LocalProxy),
        port: cluster.endpoint.port,
        url: cluster.url(),
        // Nothing is done on the hosts until a provider has assigned the address that they join through.
        local_proxy_port: cluster.url().filter(|_| cluster.has_proxy_beside).map(|_| cluster.local_port()),
    };
    Members {
        distribution: cluster.distribution,
        nodes: cluster.node_names().clone(),
        other_hosts: names_of(cluster.present().filter(|host| !host.is_node())),
        servers: cluster.control_planes().map(|host| server(cluster, host)).collect(),
        entrance: Some(entrance),
        certificate_names: cluster.required_cert_names(),
    }
}

fn usable_address(host: &Host) -> Option<IpAddr> {
    host.address.filter(|&address| usability(address).is_ok()).map(|address| address.ip)
}

/// For a balancer that has a part on the hosts.
pub fn on_nodes(installed: &mut Statement, cluster: &Cluster) {
    let members = &installed.cluster;
    let Some(route) = Route::of_nodes(members).filter(|_| members.is_on_hosts()) else { return };
    let (balanced, address) = (route.node_url(members), Route::balanced(members).and_then(|route| route.address));
    let is_local = cluster.balancer.entry() == Entry::LocalProxy;
    let direct = |ip: IpAddr| node_url(cluster, ip, cluster.api_port);
    let mut add = |hosts: &HostSet, url: Option<String>| {
        installed.add(hosts, Fact::Client(Dial::new(Client::Kubelet, url.unwrap_or_else(|| balanced.clone()))));
    };
    // An agent of k3s or RKE2 starts its node's proxy, so it must be able to reach a server without it.
    let agents_server = cluster.first_server().filter(|_| is_local && !cluster.is_kubeadm());
    let workers = cluster.node_names().without(&names_of(cluster.control_planes()));
    add(&workers, agents_server.and_then(|server| server.bind_address().or(server.ip())).map(direct));
    // A kubelet may not be newer than its API server, so a server's uses its own. On k3s and RKE2 it always does.
    for server in cluster.control_planes().filter(|_| cluster.is_kubeadm()) {
        let own = server.bind_address().or(usable_address(server).filter(|_| !is_local));
        add(&HostSet::one(server.name), own.map(direct));
    }
    if let Some((domain, address)) =
        cluster.endpoint.domain.zip(address).filter(|_| cluster.balancer.entry().is_on_hosts())
    {
        installed.add(cluster.node_names(), Fact::Name(HostsEntry { name: domain.to_lowercase(), address }));
    }
}

/// Where there is a supervisor, that is what a node dials.
fn node_url(cluster: &Cluster, host: impl std::fmt::Display, port: Port) -> String {
    url(host, cluster.distribution.supervisor.map_or(port, |supervisor| supervisor.port))
}

/// The clients that are the same whichever balancer there is. `joining_address` is where a joining host maps the domain.
pub fn of_cluster(installed: &mut Statement, cluster: &Cluster, joining_address: Option<IpAddr>) {
    let (Some(dialled), entry) = (cluster.dialled_host(), cluster.balancer.entry()) else { return };
    let (url, for_nodes) = (url(&dialled, cluster.endpoint.port), node_url(cluster, &dialled, cluster.endpoint.port));
    let for_pods = installed.cluster.url_of_nodes().unwrap_or_else(|| url.clone());
    let users = [
        (Client::Kubelet, &for_nodes, !cluster.is_on_hosts()),
        // k3s and RKE2 run kube-proxy themselves, through the agent's own balancer.
        (Client::KubeProxy, &for_pods, cluster.is_kubeadm() && cluster.kube_proxy != KubeProxy::Disabled),
        (Client::Outside, &url, entry != Entry::LocalProxy),
    ];
    installed
        .clients
        .extend(users.iter().filter(|(.., dials)| *dials).map(|(client, url, _)| Dial::new(*client, *url)));

    let address = joining_address.filter(|_| cluster.endpoint.domain.is_some());
    if !cluster.is_kubeadm() {
        // A node has no local proxy until it has registered.
        let direct = || Some(node_url(cluster, cluster.first_server()?.ip()?, cluster.api_port));
        let (url, address) = if entry == Entry::LocalProxy { (direct(), None) } else { (Some(for_nodes), address) };
        installed.clients.extend(url.map(|url| Dial { address, ..Dial::new(Client::Joining, url) }));
    } else if let Some(url) = cluster.control_plane_endpoint().map(|endpoint| format!("https://{endpoint}")) {
        installed.add(&names_of(cluster.control_planes()), Fact::Client(Dial::new(Client::Admin, &url)));
        installed
            .clients
            .extend([Dial::new(Client::ClusterInfo, &url), Dial { address, ..Dial::new(Client::Joining, url) }]);
    }
}
