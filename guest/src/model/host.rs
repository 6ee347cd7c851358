use std::net::IpAddr;

use super::network::{Interface, Network};
use crate::document::{self, Role, State};
use crate::values::{HostAddress, HostName, Identifier};
use crate::words::quoted;

pub struct Host<'a> {
    pub stated: &'a document::Host<'a>,
    /// Its place in the document's list.
    pub index: usize,
    pub name: &'a HostName,
    pub roles: Roles,
    pub state: State,
    /// The load-balanced interface or network, as the host or the cluster names it.
    pub interface: Option<&'a Identifier>,
    pub network: Option<Box<Network>>,
    pub assignment: Assignment,
    /// Where the balancer reaches it.
    pub address: Option<HostAddress>,
}

/// The result of looking for a host's static address in its network data.
#[derive(Clone, Copy, PartialEq)]
pub enum Assignment {
    /// The host has no network data, so only `address` counts.
    Stated,
    /// Its network data could not be read.
    Unreadable,
    /// The index of the load-balanced interface in the network data. It may lack a static address.
    Interface(usize),
    UnknownInterface,
    /// No interface is named, and none has a static address.
    NoneStatic,
    /// No interface is named, and several could be meant.
    Ambiguous,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Roles(u8);

impl Roles {
    pub fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u8) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Role> {
        [Role::ControlPlane, Role::Worker, Role::Etcd, Role::Balancer].into_iter().filter(move |role| self.has(*role))
    }
}

impl FromIterator<Role> for Roles {
    fn from_iter<I: IntoIterator<Item = Role>>(roles: I) -> Self {
        Self(roles.into_iter().fold(0, |bits, role| bits | (1 << role as u8)))
    }
}

impl Host<'_> {
    pub fn is_control_plane(&self) -> bool {
        self.roles.has(Role::ControlPlane)
    }

    pub fn is_node(&self) -> bool {
        self.is_control_plane() || self.roles.has(Role::Worker)
    }

    /// A worker that is not also control plane.
    pub fn is_pure_worker(&self) -> bool {
        self.is_node() && !self.is_control_plane()
    }

    pub fn names_bare_metal_host(&self) -> bool {
        self.stated.namespace.is_some() || self.stated.bare_metal_host.is_some()
    }

    /// Whether it is known by its address alone, and so is no BareMetalHost.
    pub fn is_plain(&self) -> bool {
        self.address.is_some() && self.stated.network_data.is_none() && !self.names_bare_metal_host()
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.address.map(|address| address.ip)
    }

    /// The only address that its API server listens on.
    pub fn bind_address(&self) -> Option<IpAddr> {
        self.stated.bind_address.filter(|address| self.is_control_plane() && !address.is_unspecified())
    }

    /// The path of one of its fields, or of the host itself for `""`.
    pub fn path(&self, field: &str) -> String {
        format!("hosts[{}]{}{field}", self.index, if field.is_empty() { "" } else { "." })
    }

    /// The path of the field that gives it an address.
    pub fn path_of(&self, ip: IpAddr) -> String {
        let is = |stated: Option<HostAddress>| stated.is_some_and(|stated| stated.ip == ip);
        self.path(match (is(self.stated.address), is(self.stated.address6)) {
            (true, _) => "address",
            (_, true) => "address6",
            _ => "networkData",
        })
    }

    /// The load-balanced interface in its network data.
    pub fn link(&self) -> Option<&Interface> {
        let Assignment::Interface(index) = self.assignment else { return None };
        Some(&self.network.as_ref()?.interfaces[index])
    }

    /// Its addresses on the load-balanced interface, in both families. One may appear twice.
    pub fn addresses(&self) -> impl Iterator<Item = HostAddress> {
        let on_link = self.network.iter().zip(self.link()).flat_map(|(network, link)| network.addresses_beside(link));
        self.address.into_iter().chain(on_link).chain(self.stated.address).chain(self.stated.address6)
    }

    pub fn ip_in_family_of(&self, other: IpAddr) -> Option<IpAddr> {
        self.addresses().map(|address| address.ip).find(|ip| ip.is_ipv4() == other.is_ipv4())
    }

    /// Whether the address is on any of its interfaces.
    pub fn owns(&self, ip: IpAddr) -> bool {
        let is_it = |address: HostAddress| address.ip == ip;
        let has_it = |interface: &Interface| interface.addresses().any(is_it);
        self.stated.address.is_some_and(is_it)
            || self.stated.address6.is_some_and(is_it)
            || self.network.as_ref().is_some_and(|network| network.interfaces.iter().any(has_it))
    }

    /// The kernel's name for the interface that should hold a VIP, if anything tells it.
    pub fn device(&self) -> Option<&str> {
        let stated = self.interface.map(|name| &**name);
        if self.network.is_none() {
            return stated;
        }
        let link = self.link()?;
        link.device.as_deref().or(stated.filter(|name| link.may_be_called(name)))
    }

    /// How to make that name known.
    pub fn how_to_name_device(&self) -> String {
        match self.link().and_then(|link| link.device_by_version.as_ref()) {
            Some([older, newer]) => format!(
                "cloud-init calls it {} before 26.1, and {} from then on. Set `cluster.interface` or the host's own to the one that applies.",
                quoted(older),
                quoted(newer)
            ),
            None => "Set `cluster.interface` or the host's own. In network data, give the link a `name` or `set-name`."
                .into(),
        }
    }
}
