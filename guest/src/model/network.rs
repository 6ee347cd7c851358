//! A host's network data, reduced to what all its formats share.

use crate::syntax::Span;
use crate::values::HostAddress;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    OpenStack,
    CloudInitV1,
    /// Also cloud-init's version 2.
    Netplan,
    IpAddr,
}

pub struct Network {
    pub format: Format,
    pub interfaces: Vec<Interface>,
    /// References to links that the data does not define.
    pub dangling: Vec<Dangling>,
}

/// An interface, or in OpenStack data one network on one.
#[derive(Default)]
pub struct Interface {
    /// What the data calls it. Empty for an OpenStack link that carries no network.
    pub id: String,
    /// The same for all networks on one OpenStack link.
    pub link: String,
    /// The kernel's name, where the data tells it.
    pub device: Option<String>,
    /// In place of that, the names that cloud-init gives it before 26.1 and from then on.
    pub device_by_version: Option<[String; 2]>,
    /// What keeps it from coming up.
    pub obstacle: Option<Obstacle>,
    pub statics: Vec<Static>,
    /// How it gets addresses that are not static, such as `DHCP`.
    pub dynamic: Option<&'static str>,
    /// Those addresses, where the data shows a running host.
    pub leased: Vec<HostAddress>,
    /// The bond or bridge that it is part of, or a VLAN on it.
    pub carries: Option<String>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Obstacle {
    pub cause: &'static str,
    pub hint: &'static str,
    pub span: Span,
}

impl Obstacle {
    pub fn left_down(span: Span) -> Self {
        Self { cause: "it is left down at boot", hint: "Remove this setting.", span }
    }
}

pub struct Static {
    /// The text, if it is not an address.
    pub address: Result<HostAddress, String>,
    pub span: Span,
}

pub struct Dangling {
    pub from: String,
    pub to: String,
    pub span: Span,
}

impl Interface {
    pub fn name(&self) -> &str {
        if self.id.is_empty() { self.device.as_deref().unwrap_or(&self.link) } else { &self.id }
    }

    /// Whether the kernel may know it by this name.
    pub fn may_be_called(&self, name: &str) -> bool {
        self.device.iter().chain(self.device_by_version.iter().flatten()).any(|device| device == name)
    }

    pub fn addresses(&self) -> impl Iterator<Item = HostAddress> {
        self.statics.iter().filter_map(|assigned| assigned.address.as_ref().ok().copied())
    }
}

impl Network {
    /// The static addresses of an interface, and of the other networks on its link.
    pub fn addresses_beside(&self, interface: &Interface) -> impl Iterator<Item = HostAddress> {
        self.interfaces.iter().filter(|other| other.link == interface.link).flat_map(Interface::addresses)
    }

    pub fn static_interfaces(&self) -> impl Iterator<Item = &Interface> + Clone {
        self.interfaces.iter().filter(|interface| !interface.statics.is_empty())
    }
}
