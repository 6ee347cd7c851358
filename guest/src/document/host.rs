use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use super::{Disk, RawTree, Ssh, record};
use crate::syntax::Node;
use crate::values::{DnsLabel, HostAddress, HostName, Identifier, ObjectName, choice};

record! {
    /// One machine.
    pub struct Host<'a> {
        /// The machine's node name. Required.
        "name" name: HostName,
        /// What it does. Required; empty for a machine outside the cluster whose address must stay its own.
        "roles" roles: Vec<Role>,
        /// Its static address, perhaps with a prefix length.
        "address" address: HostAddress,
        /// The second family's address, on a dual-stack host.
        "address6" address6: HostAddress,
        /// The API server's `--bind-address`, if it listens on one address only, and so not on loopback.
        "bindAddress" bind_address: IpAddr,
        /// Overrides `cluster.interface` for this host.
        "interface" interface: Identifier,
        /// OpenStack `network_data.json`, cloud-init network config v1 or v2, netplan, or what `ip -j addr` prints: the
        /// value itself, its text, or that text in base64.
        "networkData" network_data: RawTree<'a>,
        "state" state: State,
        /// Whether it is in the cluster already. Default: not known, so that the plan allows for both.
        "joined" joined: bool,
        /// A spare control-plane host: a backend that runs nothing yet, and so is no etcd member. Default: false.
        "standby" standby: bool,
        /// For your own rules and templates.
        "labels" labels: BTreeMap<String, String>,
        /// Its BGP router id. Default: its IPv4 address, else the last 32 bits of its IPv6 address.
        "bgpRouterId" bgp_router_id: Ipv4Addr,
        /// The namespace of its BareMetalHost, for the `hosted` balancer. Default: the balancer's.
        "namespace" namespace: DnsLabel,
        /// The name of its BareMetalHost. Default: its own.
        "bareMetalHost" bare_metal_host: ObjectName,
        "disk" disk: Disk,
        "ssh" ssh: Ssh,
    }
}

choice! {
    /// What a host does.
    pub enum Role {
        /// Runs an API server.
        ControlPlane = "control-plane" | "master",
        /// Runs workloads.
        Worker = "worker",
        /// Runs etcd.
        Etcd = "etcd",
        /// Runs keepalived and haproxy, in place of the control-plane hosts.
        Balancer = "balancer",
    }
}

choice! {
    /// Where a host is in its life. Default: `active`.
    pub enum State {
        /// In service.
        Active = "active",
        /// Gets no new connections.
        Draining = "draining",
        /// Is to be cleaned up, and needs no address.
        Absent = "absent",
    }
}

/// Whether a host that is not decoded yet has the role `control-plane`.
pub fn is_server(host: &Node) -> bool {
    host.get("roles").one_or_more().iter().any(|role| role.parsed() == Some(Role::ControlPlane))
}
