//! haproxy's further ports, with their defaults.

use super::{Host, Role};
use crate::document::{Listener, ProxyProtocol};
use crate::values::Port;

impl Listener {
    pub fn name(&self) -> String {
        self.name.as_ref().map_or_else(|| format!("port-{}", self.port.map_or(0, |port| port.0)), ToString::to_string)
    }

    pub fn target_port(&self) -> Option<Port> {
        self.target_port.or(self.port)
    }

    pub fn role(&self) -> Option<Role> {
        self.to.or(self.addresses.is_none().then_some(Role::Worker))
    }

    /// Whether the host is one of its servers by its role.
    pub fn leads_to(&self, host: &Host) -> bool {
        self.role().is_some_and(|role| host.roles.has(role))
    }

    pub fn proxy_protocol(&self) -> Option<ProxyProtocol> {
        self.proxy_protocol.filter(|version| *version != ProxyProtocol::None)
    }

    pub fn check_port(&self) -> Option<Port> {
        self.health_check.as_ref()?.port.filter(|port| Some(*port) != self.target_port())
    }

    pub fn max_connections(&self) -> u32 {
        self.max_connections.map_or(4_000, |most| most.0)
    }
}
