//! cloud-init's network config, version 1.

use super::{add_subnet, connect};
use crate::model::network::{Format, Interface, Network, Obstacle};
use crate::syntax::Node;

pub fn read(data: &Node) -> Network {
    let (mut interfaces, mut parts) = (Vec::new(), Vec::new());
    for device in data.get("config").items() {
        let Some(name) = device.get("name").str() else { continue };
        let span = device.get("name").span;
        let mut interface =
            Interface { id: name.into(), link: name.into(), device: Some(name.into()), span, ..Interface::default() };
        for subnet in device.get("subnets").items() {
            let (address, mask) =
                (subnet.first_of(&["address", "ip_address"]), subnet.first_of(&["prefix", "netmask"]));
            add_subnet(&mut interface, subnet, address, mask);
        }
        let controls = || device.get("subnets").items().iter().map(|subnet| subnet.get("control"));
        if let Some(control) = controls().next().filter(|_| controls().all(|control| control.is("manual"))) {
            interface.obstacle = Some(Obstacle::left_down(control.span));
        }
        interfaces.push(interface);
        let built_on = ["bond_interfaces", "bridge_interfaces", "vlan_link"].map(|key| device.get(key).one_or_more());
        parts.extend(built_on.into_iter().flatten().map(|part| (name, part)));
    }
    connect(Format::CloudInitV1, interfaces, parts)
}
