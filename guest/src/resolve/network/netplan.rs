//! netplan, which is also cloud-init's network config, version 2.

use super::{assigned, connect};
use crate::model::network::{Format, Interface, Network, Obstacle};
use crate::syntax::{Entry, Node};

const SECTIONS: [&str; 10] = [
    "ethernets",
    "bonds",
    "bridges",
    "vlans",
    "wifis",
    "modems",
    "tunnels",
    "vrfs",
    "dummy-devices",
    "virtual-ethernets",
];

pub fn is_netplan(data: &Node) -> bool {
    data.get("version").is("2") || SECTIONS.iter().any(|section| data.get(section).is_map())
}

pub fn read(data: &Node) -> Network {
    let devices = || SECTIONS.iter().flat_map(|section| data.get(section).entries());
    let parts = devices().flat_map(|device| {
        let built_on = device.node.get("interfaces").items().iter().chain([device.node.get("link")]);
        built_on.map(|part| (&*device.key, part))
    });
    // Open vSwitch's patch ports are declared in pairs, and in no section.
    let patch_ports = data.at("openvswitch.ports").items().iter().flat_map(Node::items).filter_map(|port| {
        let name = port.str()?;
        Some(Interface { id: name.into(), link: name.into(), span: port.span, ..Interface::default() })
    });
    connect(Format::Netplan, devices().map(interface).chain(patch_ports).collect(), parts.collect())
}

fn interface(Entry { key, key_span, node }: &Entry) -> Interface {
    // With `match`, the key is only an id.
    let matched = node.at("match.name").str().filter(|name| !name.contains(['*', '?', '[']));
    let device = node.get("set-name").str().or(matched).or((!node.get("match").is_map()).then_some(key));
    let statics = node.get("addresses").one_or_more().iter().filter_map(|address| match address.entries() {
        // An address with options is a mapping with that one key.
        [with_options] => assigned(&Node::text(&*with_options.key, with_options.key_span), &Node::default()),
        _ => assigned(address, &Node::default()),
    });
    let uses_dhcp = node.get("dhcp4").is_true() || node.get("dhcp6").is_true();
    let mode = node.get("activation-mode");
    Interface {
        id: key.to_string(),
        link: key.to_string(),
        device: device.map(str::to_owned),
        statics: statics.collect(),
        dynamic: if uses_dhcp { Some("DHCP") } else { node.get("accept-ra").is_true().then_some("SLAAC") },
        obstacle: (mode.is("off") || mode.is("manual")).then(|| Obstacle::left_down(mode.span)),
        span: *key_span,
        ..Interface::default()
    }
}
