//! What `ip -j addr` prints: the links of a running host.

use std::net::IpAddr;

use super::assigned;
use crate::model::network::{Format, Interface, Network, Obstacle};
use crate::syntax::Node;

pub fn is_listing(node: &Node) -> bool {
    node.items().iter().any(|link| link.entry("ifname").is_some() && link.entry("addr_info").is_some())
}

pub fn read(listing: &Node, vips: &[IpAddr]) -> Network {
    let interfaces = listing.items().iter().filter_map(|link| interface(link, vips)).collect();
    Network { format: Format::IpAddr, interfaces, dangling: Vec::new() }
}

fn interface(link: &Node, vips: &[IpAddr]) -> Option<Interface> {
    let name = link.get("ifname").str()?;
    let flags = link.get("flags");
    let is_down = flags.is_list() && !flags.items().iter().any(|flag| flag.is("UP"));
    let mut interface = Interface {
        id: name.into(),
        link: name.into(),
        device: Some(name.into()),
        obstacle: is_down.then_some(Obstacle {
            cause: "it is down",
            hint: "Bring it up, or name another.",
            span: flags.span,
        }),
        carries: link.get("master").parsed(),
        span: link.get("ifname").span,
        ..Interface::default()
    };
    let is_routable = |entry: &&Node| !entry.get("scope").is("host") && !entry.get("scope").is("link");
    let entries: Vec<_> = link.get("addr_info").items().iter().filter(is_routable).collect();
    let is_alone = |entry: &Node| entry.get("prefixlen").is(if entry.get("family").is("inet6") { "128" } else { "32" });
    let with_subnet = |family| entries.iter().filter(|it| it.get("family").is(family) && !is_alone(it)).count();
    let subnets = [with_subnet("inet"), with_subnet("inet6")];
    for entry in &entries {
        let Some(found) = assigned(entry.get("local"), entry.get("prefixlen")) else { continue };
        let ip = found.address.as_ref().ok().map(|address| address.ip);
        // A holder has the VIP, or an earlier one, beside its own address.
        let others = subnets[usize::from(ip.is_some_and(|ip| ip.is_ipv6()))];
        let is_vip = ip.is_some_and(|ip| vips.contains(&ip));
        let is_borrowed = if is_alone(entry) { is_vip || others > 0 } else { is_vip && others > 1 };
        if is_borrowed {
            continue;
        }
        if entry.get("dynamic").is_true() {
            let source = if entry.get("family").is("inet6") { "SLAAC or DHCP" } else { "DHCP" };
            interface.dynamic = interface.dynamic.or(Some(source));
            interface.leased.extend(found.address);
        } else {
            interface.statics.push(found);
        }
    }
    Some(interface)
}
