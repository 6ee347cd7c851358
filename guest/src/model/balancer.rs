//! What any balancer tells of itself, so that rules and plans need not know which one it is.

use std::any::Any;
use std::net::IpAddr;

use super::{Cluster, Host, Local, State, Tuning};
use crate::document::{Document, Listener};
use crate::values::{Bounded, Port, PortRange, choice};

/// One type of balancer, as the rules see it. Every method must cope with a cluster that breaks the rules.
pub trait Balancer: Any {
    fn entry(&self) -> Entry;

    /// The stated ports of the API servers and of the endpoint, with this balancer's defaults.
    fn ports(&self, _: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        let api = api.unwrap_or(API_PORT);
        Ports { api, endpoint: endpoint.unwrap_or(api) }
    }

    fn addressing(&self, _: &Cluster, host: &Host) -> Addressing {
        if host.is_control_plane() { Addressing::Static } else { Addressing::Nothing }
    }

    /// Whether hosts with this one's roles run the balancer.
    fn belongs_on(&self, _: &Cluster, _: &Host) -> bool {
        false
    }

    fn stays_while(&self, state: State) -> bool {
        state != State::Absent
    }

    /// The ports that it opens on a host where it runs. They may depend only on the host's roles.
    fn open_ports(&self, _: &Cluster, _: &Host) -> Vec<OpenPort> {
        Vec::new()
    }

    /// The haproxy or nginx in it, if it has one.
    fn tuning(&self, _: &Cluster) -> Option<Tuning<'_>> {
        None
    }

    /// The proxy that its settings give each node.
    fn local_proxy(&self) -> Option<Local<'_>> {
        None
    }

    /// The further ports of its haproxy.
    fn listeners(&self) -> &[Listener] {
        &[]
    }

    fn metrics_port(&self, cluster: &Cluster) -> Option<Port> {
        self.tuning(cluster)?.metrics_port
    }

    /// The routers that it announces the VIP to.
    fn routers(&self) -> Vec<IpAddr> {
        Vec::new()
    }

    /// How it deals with a failure, if not by a proxy.
    fn failover(&self, _: &Cluster) -> Option<Failover> {
        None
    }

    /// The path that it asks the API servers for, if not by a proxy, and if the user has chosen it.
    fn checked_path<'c>(&'c self, _: &'c Cluster) -> Option<&'c str> {
        None
    }

    /// Whether its settings show that the API servers were set up to refuse anonymous requests.
    fn implies_no_anonymous_auth(&self) -> bool {
        false
    }

    fn vip_protocol(&self) -> Option<VipProtocol> {
        None
    }

    /// The ports that it takes on a management cluster's nodes, each with the field that sets it.
    fn node_ports(&self, _: &Cluster) -> Vec<(PortRange, String)> {
        Vec::new()
    }

    /// The ports of its Service beside the API's, each with the field that sets it.
    fn service_ports(&self) -> Vec<(PortRange, String)> {
        Vec::new()
    }

    /// Its name where other clusters' balancers have theirs too, as a message puts it, and the field that sets it.
    fn outside_name(&self, _: &Cluster) -> Option<(String, &'static str)> {
        None
    }

    fn has_one_replica(&self) -> bool {
        false
    }

    /// The faults that the chosen release of its program is known to have, in the way that it is used here.
    fn known_defects(&self, _: &Cluster) -> Vec<Defect> {
        Vec::new()
    }

    /// The endpoint's address, if the user states it or a provider has assigned it.
    fn address(&self, cluster: &Cluster) -> Option<IpAddr> {
        cluster.endpoint.address
    }

    /// The name or address in clients' URLs.
    fn dialled_host(&self, cluster: &Cluster) -> Option<String> {
        cluster.endpoint.domain.map(ToString::to_string).or_else(|| Some(self.address(cluster)?.to_string()))
    }
}

choice! {
    /// What clients connect to.
    pub enum Entry {
        /// A proxy on their own loopback.
        LocalProxy = "local-proxy",
        /// An address that moves between hosts of the cluster.
        Vip = "vip",
        /// A Service in a management cluster, of any type.
        NodePort = "node-port",
        /// A cloud's balancer that fairlead manages.
        Provider = "provider",
        /// Somebody else's balancer.
        External = "external",
    }
}

impl Entry {
    /// Whether fairlead puts the balancer on the cluster's hosts, and points the nodes at it.
    pub fn is_on_hosts(self) -> bool {
        matches!(self, Self::LocalProxy | Self::Vip)
    }
}

/// What a balancer needs to know of a host's address.
#[derive(Clone, Copy, PartialEq)]
pub enum Addressing {
    Nothing,
    Static,
    /// Static, and found in the host's network data.
    FromNetworkData,
}

/// Where API servers listen unless they are told otherwise.
pub const API_PORT: Port = Bounded(6443);

pub struct Ports {
    pub api: Port,
    pub endpoint: Port,
}

/// A port that a balancer opens on a host.
pub struct OpenPort {
    pub what: String,
    pub port: Port,
    /// The field that sets it.
    pub path: String,
}

impl OpenPort {
    pub fn new(what: impl Into<String>, port: Port, path: impl Into<String>) -> Self {
        Self { what: what.into(), port, path: path.into() }
    }
}

/// How clients are moved off a server that has failed.
pub enum Failover {
    /// A provider's probes take a server out, and bring it back, after these times.
    ProviderProbes { out_seconds: u32, back_seconds: u32 },
    /// Another host takes the VIP when the holder's lease has run out.
    Lease { seconds: u32 },
}

/// How the network learns which host holds the VIP.
#[derive(Clone, Copy, PartialEq)]
pub enum VipProtocol {
    Arp,
    /// Also by ARP, after an election whose messages must reach every host.
    Vrrp {
        is_unicast: bool,
    },
    Bgp,
}

pub struct Defect {
    pub program: &'static str,
    /// What the release does wrong, to follow "this release of the program".
    pub what: &'static str,
    /// The first release without it.
    pub fixed_in: String,
}

/// Stands in while no type is stated, so that the hosts are still checked as backends.
pub struct Unstated;

impl Balancer for Unstated {
    /// A machine that is yet to be made from user data has no address to check.
    fn addressing(&self, cluster: &Cluster, host: &Host) -> Addressing {
        let is_unborn =
            cluster.stated.cloud_init.is_some() && host.address.is_none() && host.stated.network_data.is_none();
        if host.is_control_plane() && !is_unborn { Addressing::Static } else { Addressing::Nothing }
    }

    fn entry(&self) -> Entry {
        Entry::External
    }
}
