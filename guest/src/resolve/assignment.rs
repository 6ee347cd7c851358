//! Finds a host's static address in its network data.

use std::net::IpAddr;

use crate::model::network::{Interface, Network};
use crate::model::{Assignment, Host};
use crate::values::HostAddress;

pub fn find(host: &Host, vip: Option<IpAddr>) -> (Assignment, Option<HostAddress>) {
    let Some(network) = &host.network else { return (Assignment::Unreadable, None) };
    let stated = host.stated.address.map(|address| address.ip);
    let candidates = match host.interface {
        Some(name) => named(network, name),
        None => inferred(network, stated, vip),
    };
    let candidates = match candidates {
        Ok(candidates) => candidates,
        Err(fault) => return (fault, None),
    };
    let addresses =
        candidates.iter().flat_map(|&at| network.interfaces[at].addresses().map(move |address| (at, address)));
    match addresses.min_by_key(|(_, address)| (Some(address.ip) != stated, address.ip.is_ipv6())) {
        Some((at, address)) => (Assignment::Interface(at), Some(address)),
        None => {
            let tells_most = candidates.iter().min_by_key(|&&at| network.interfaces[at].statics.is_empty());
            (tells_most.map_or(Assignment::NoneStatic, |&at| Assignment::Interface(at)), None)
        }
    }
}

/// Whether the named interface, or else any, has a static address.
pub fn has_static_address(network: &Network, interface: Option<&str>) -> bool {
    let candidates = interface.map_or_else(|| Ok((0..network.interfaces.len()).collect()), |name| named(network, name));
    candidates.is_ok_and(|all| all.iter().any(|&at| network.interfaces[at].addresses().next().is_some()))
}

fn indexes(network: &Network, wanted: impl Fn(&Interface) -> bool) -> Option<Vec<usize>> {
    let found: Vec<_> = (0..network.interfaces.len()).filter(|&at| wanted(&network.interfaces[at])).collect();
    (!found.is_empty()).then_some(found)
}

fn named(network: &Network, name: &str) -> Result<Vec<usize>, Assignment> {
    indexes(network, |interface| interface.id == name)
        .or_else(|| indexes(network, |interface| interface.may_be_called(name)))
        .ok_or(Assignment::UnknownInterface)
}

/// The interface that has the stated address, else the one whose subnet holds the VIP, else the only static one.
fn inferred(network: &Network, stated: Option<IpAddr>, vip: Option<IpAddr>) -> Result<Vec<usize>, Assignment> {
    let holds_vip = |address: HostAddress| address.subnet().zip(vip).is_some_and(|(subnet, vip)| subnet.contains(&vip));
    // Leases count here, or a container bridge would be taken for a running host's only interface.
    let with_address = |is_meant: &dyn Fn(HostAddress) -> bool| {
        indexes(network, |interface| interface.addresses().chain(interface.leased.iter().copied()).any(is_meant))
    };
    let has_any = |interface: &Interface| !interface.statics.is_empty() || !interface.leased.is_empty();
    let found = with_address(&|address| Some(address.ip) == stated)
        .or_else(|| with_address(&holds_vip))
        .or_else(|| indexes(network, |interface| has_any(interface) && interface.device.as_deref() != Some("lo")))
        .ok_or(Assignment::NoneStatic)?;
    let link = |at: usize| &network.interfaces[at].link;
    if found.iter().all(|&at| link(at) == link(found[0])) { Ok(found) } else { Err(Assignment::Ambiguous) }
}
