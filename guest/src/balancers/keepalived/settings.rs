//! The fields of a `keepalived` balancer, and their defaults.

use std::net::IpAddr;

use crate::document::{HealthCheck, Listener, LocalProxySettings, Timeouts, record};
use crate::model::{Balancer, Cluster, HEALTH_PORT, Proxy, Tuning};
use crate::values::{Bounded, Port, Secret};

/// The router id in keepalived's sample, and so in most guides.
pub const COMMON_ROUTER_ID: u32 = 51;

record! {
    /// keepalived and haproxy as systemd services, on the `balancer` hosts or else on the control-plane hosts.
    pub struct Keepalived {
        /// The VRRP virtual router id, which must be unique on the network segment. Default: the VIP's last byte.
        "routerId" router_id: Bounded<1, 255>,
        /// Send advertisements to each peer's address, for networks without multicast. Default: false.
        "unicast" unicast: bool,
        /// A VRRP password of up to 8 characters. It guards against mistakes, not attackers. IPv4 only.
        "authPass" auth_pass: Secret,
        /// Version 3 moves the VIP sooner, and has no passwords. Default: 3, or 2 with `authPass`. IPv6 always has 3.
        "vrrpVersion" vrrp_version: Bounded<2, 3>,
        /// The loopback port that tells whether haproxy runs, and with which config. Default: 8081.
        "healthPort" health_port: Port,
        /// The most connections that haproxy holds. Default: 8000, doubled until each node has four.
        "maxConnections" max_connections: Bounded<16, 1_000_000>,
        "timeouts" timeouts: Timeouts,
        "healthCheck" health_check: HealthCheck,
        /// Further TCP ports, such as those of an ingress.
        "listeners" listeners: Vec<Listener>,
        /// The port of haproxy's Prometheus exporter, on all addresses. Default: none.
        "metricsPort" metrics_port: Port,
        /// Give each node a proxy of its own, so that this balancer serves only people and joining hosts. Default: whether
        /// there are `localProxySettings`.
        "localProxy" local_proxy: bool,
        "localProxySettings" local_proxy_settings: LocalProxySettings,
    }
}

impl Keepalived {
    pub fn health_port(&self) -> Port {
        self.health_port.unwrap_or(HEALTH_PORT)
    }

    pub fn haproxy(&self, cluster: &Cluster) -> Tuning<'_> {
        let connections =
            self.max_connections.map_or_else(|| Tuning::shared_connections(cluster.node_names().len()), |most| most.0);
        Tuning {
            metrics_port: self.metrics_port,
            listeners: self.listeners(),
            ..Tuning::new(Proxy::Haproxy, &self.timeouts, &self.health_check, connections)
        }
    }

    pub fn vrrp_version(&self, vip: IpAddr) -> u32 {
        let by_default = if self.auth_pass.is_some() { 2 } else { 3 };
        if vip.is_ipv6() { 3 } else { self.vrrp_version.map_or(by_default, |version| version.0) }
    }

    pub fn router_id(&self, vip: IpAddr) -> u32 {
        self.router_id.map_or(router_id_of(vip), |id| id.0)
    }
}

/// The VIP's last byte, which no other VIP of a /24 has. 0 is not a valid id and 51 is too common, so they become 255:
/// that is the broadcast address's last byte, and so no VIP's.
fn router_id_of(vip: IpAddr) -> u32 {
    let last_byte = match vip {
        IpAddr::V4(vip) => vip.octets()[3],
        IpAddr::V6(vip) => vip.octets()[15],
    };
    Some(last_byte.into()).filter(|id| ![0, COMMON_ROUTER_ID].contains(id)).unwrap_or(255)
}
