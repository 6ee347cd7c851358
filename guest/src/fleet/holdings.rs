//! What one cluster takes for itself on the network, in a management cluster and at a provider.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::audit::Subject;
use crate::balancers::keepalived::Keepalived;
use crate::findings::Finding;
use crate::model::{Cluster, Entry, Host, VipProtocol};
use crate::order::Order;
use crate::syntax::path::span_of;
use crate::syntax::{Node, Span};
use crate::values::{Port, PortRange};

#[derive(Default)]
pub struct Holdings {
    /// The cluster's name in the fleet.
    pub name: String,
    pub endpoints: Vec<Endpoint>,
    pub elections: Vec<Election>,
    pub hosts: Vec<(IpAddr, Span)>,
    pub node_ports: Vec<(PortRange, Span)>,
    /// As a message puts it.
    pub outside_name: Option<(String, Span)>,
}

/// A finding about the cluster at an index.
pub type Clash = (usize, Finding);

pub struct Endpoint {
    pub address: IpAddr,
    /// Absent for a VIP, which takes every port with it.
    pub port: Option<Port>,
    pub span: Span,
}

/// One by multicast VRRP.
pub struct Election {
    pub router_id: u32,
    pub vip: IpAddr,
    pub subnet: Option<IpNet>,
    pub span: Span,
}

impl Holdings {
    /// `tree` is the cluster's merged input. Unless it `is_described`, only its hosts come from `cluster`.
    pub fn of(name: &str, cluster: &Cluster, tree: &Node, running: Option<&Subject>, is_described: bool) -> Self {
        let own_address = |host: &Host| Some((host.ip()?, span_of(tree, &host.path_of(host.ip()?))));
        let hosts = cluster.members().filter_map(own_address).filter(|(ip, _)| !ip.is_loopback());
        let mut holdings = Self { name: name.into(), hosts: hosts.collect(), ..Self::default() };
        if is_described {
            holdings.add_stated(cluster, tree);
        }
        running.inspect(|running| holdings.add_running(cluster, running));
        holdings
    }

    fn add_stated(&mut self, cluster: &Cluster, tree: &Node) {
        let (balancer, span) = (cluster.balancer, |path: &str| span_of(tree, path));
        let is_shared = balancer.entry() != Entry::LocalProxy;
        for (address, path) in cluster.endpoint.addresses().filter(|(ip, _)| is_shared && !ip.is_loopback()) {
            let port = (balancer.entry() != Entry::Vip).then_some(cluster.endpoint.port);
            self.endpoints.push(Endpoint { address, port, span: span(path) });
        }
        let is_multicast = balancer.vip_protocol() == Some(VipProtocol::Vrrp { is_unicast: false });
        if let Some((keepalived, vip)) = cluster.settings::<Keepalived>().zip(cluster.vip()).filter(|_| is_multicast) {
            let (router_id, subnet) = (keepalived.router_id(vip), subnet_of(vip, cluster));
            self.elections.push(Election { router_id, vip, subnet, span: span("cluster.balancer.routerId") });
        }
        self.node_ports = balancer.node_ports(cluster).into_iter().map(|(ports, path)| (ports, span(&path))).collect();
        self.outside_name = balancer.outside_name(cluster).map(|(name, path)| (name, span(path)));
    }

    fn add_running(&mut self, cluster: &Cluster, running: &Subject) {
        let instances = || running.instances.iter().chain(&running.other_instances);
        let of_keepalived = instances().flat_map(|instance| &instance.vips).map(|vip| (vip.address.ip, vip.span));
        let of_pods = running.kube_vips().flat_map(|pod| pod.placed_vips());
        self.endpoints.extend(of_keepalived.chain(of_pods).map(|(address, span)| Endpoint {
            address,
            port: None,
            span,
        }));
        self.endpoints.order_by_key(|endpoint| (endpoint.address, endpoint.port));
        self.endpoints.dedup_by_key(|endpoint| endpoint.address);
        for instance in instances().filter(|instance| !instance.is_unicast()) {
            let id = instance.number("virtual_router_id").and_then(|id| u32::try_from(id).ok());
            let (Some(router_id), Some(vip), Some(line)) =
                (id, instance.vips.first(), instance.block.last("virtual_router_id"))
            else {
                continue;
            };
            let own = vip.address.subnet().filter(|subnet| subnet.prefix_len() < subnet.max_prefix_len());
            let subnet = own.or_else(|| subnet_of(vip.address.ip, cluster));
            self.elections.push(Election { router_id, vip: vip.address.ip, subnet, span: line.span() });
        }
        self.elections.order_by_key(|election| (election.router_id, election.vip));
        self.elections.dedup_by_key(|election| (election.router_id, election.vip));
    }
}

fn subnet_of(vip: IpAddr, cluster: &Cluster) -> Option<IpNet> {
    cluster
        .members()
        .flat_map(Host::addresses)
        .filter_map(|address| address.subnet())
        .find(|subnet| subnet.contains(&vip))
}
