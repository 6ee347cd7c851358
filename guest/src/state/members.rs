//! The cluster that a balancer stands in front of.

use std::net::{IpAddr, Ipv4Addr};

use serde::Serialize;

use crate::model::{Distribution, Entry};
use crate::values::{HostName, HostSet, Port, url};

/// Who is in a cluster, and how it is reached.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Members {
    pub distribution: Distribution,
    /// The hosts that run a kubelet.
    pub nodes: HostSet,
    /// The hosts that run none, such as those that only balance.
    pub other_hosts: HostSet,
    /// In the order of their hosts' names.
    pub servers: Vec<ApiServer>,
    /// Absent if there is no balancer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entrance: Option<Entrance>,
    /// The names that clients may dial, which the API servers' certificates carry.
    pub certificate_names: Vec<String>,
}

/// The API server of a control-plane host.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApiServer {
    pub host: HostName,
    /// Absent if the input states no usable one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    /// The only address that it listens on, if it does not listen on all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bind_address: Option<IpAddr>,
    pub port: Port,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub draining: bool,
}

/// Where a balancer takes connections for the API.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Entrance {
    pub kind: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    /// Absent for a proxy on each node, and where only DNS or a provider knows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    pub port: Port,
    /// What clients dial. Absent until a provider has assigned an address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Set if the nodes do not use it, but a proxy of their own on this port of 127.0.0.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_proxy_port: Option<Port>,
}

impl Entrance {
    pub fn is_same_place(&self, other: &Self) -> bool {
        (self.kind, self.address, self.port) == (other.kind, other.address, other.port)
    }
}

impl Default for Members {
    fn default() -> Self {
        Self {
            distribution: Distribution::Kubeadm,
            nodes: HostSet::default(),
            other_hosts: HostSet::default(),
            servers: Vec::new(),
            entrance: None,
            certificate_names: Vec::new(),
        }
    }
}

impl Members {
    pub fn server(&self, host: &HostName) -> Option<&ApiServer> {
        self.servers.binary_search_by(|server| server.host.cmp(host)).ok().map(|at| &self.servers[at])
    }

    pub fn server_hosts(&self) -> HostSet {
        self.servers.iter().map(|server| server.host.clone()).collect()
    }

    pub fn hosts(&self) -> HostSet {
        HostSet::union_of(&[self.nodes.clone(), self.other_hosts.clone()])
    }

    pub fn has(&self, host: &HostName) -> bool {
        self.nodes.has(host) || self.other_hosts.has(host)
    }

    pub fn is_kubeadm(&self) -> bool {
        self.distribution.agent.is_none()
    }

    /// The port that a node dials in place of the API's `port`. Where there is a supervisor, it is that one's.
    pub fn node_port(&self, port: Port) -> Port {
        self.distribution.supervisor.map_or(port, |supervisor| supervisor.port)
    }

    pub fn url(&self) -> Option<&str> {
        self.entrance.as_ref()?.url.as_deref()
    }

    /// What the nodes' kubelets and pods dial.
    pub fn url_of_nodes(&self) -> Option<String> {
        let entrance = self.entrance.as_ref()?;
        entrance.local_proxy_port.map(|port| url(Ipv4Addr::LOCALHOST, port)).or_else(|| entrance.url.clone())
    }

    /// The loopback port on which each node has the API, if it has.
    pub fn local_port(&self) -> Option<Port> {
        let entrance = self.entrance.as_ref()?;
        entrance.local_proxy_port.or((entrance.kind == Entry::LocalProxy).then_some(entrance.port))
    }

    /// Whether a balancer has a part on the hosts, so that fairlead looks after their clients.
    pub fn is_on_hosts(&self) -> bool {
        self.kind().is_some_and(Entry::is_on_hosts) || self.local_port().is_some()
    }

    /// Whether a balancer is there, and the hosts are left to their installer.
    pub fn is_off_hosts(&self) -> bool {
        self.entrance.is_some() && !self.is_on_hosts()
    }

    /// Whether the servers answer nodes on this port.
    pub fn is_api_port(&self, port: Port) -> bool {
        self.servers.iter().any(|server| server.port == port)
            || self.distribution.supervisor.is_some_and(|supervisor| supervisor.port == port)
    }

    pub fn domain(&self) -> Option<&str> {
        self.entrance.as_ref()?.domain.as_deref()
    }

    pub fn kind(&self) -> Option<Entry> {
        self.entrance.as_ref().map(|entrance| entrance.kind)
    }

    pub fn vip(&self) -> Option<IpAddr> {
        self.entrance.as_ref().filter(|entrance| entrance.kind == Entry::Vip)?.address
    }

    /// The entrance, if it is off the cluster's hosts.
    pub fn front(&self) -> Option<&Entrance> {
        self.entrance.as_ref().filter(|entrance| !entrance.kind.is_on_hosts())
    }
}

impl ApiServer {
    /// The address that its certificate is sure to name.
    pub fn direct_address(&self) -> Option<IpAddr> {
        self.bind_address.or(self.address)
    }

    pub fn url(&self) -> Option<String> {
        Some(url(self.direct_address()?, self.port))
    }

    pub fn has_address(&self, address: IpAddr) -> bool {
        self.address == Some(address) || self.bind_address == Some(address)
    }

    /// Whether both listen in the same place. An address that only one of them states is no difference.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_moved = self.address.zip(other.address).is_some_and(|(own, other)| own != other);
        !is_moved && (self.bind_address, self.port) == (other.bind_address, other.port)
    }
}
