//! OpenStack's `network_data.json`.

use std::collections::{HashMap, HashSet};

use super::{add_subnet, connect};
use crate::model::network::{Dangling, Format, Interface, Network, Obstacle};
use crate::syntax::Node;

pub fn read(data: &Node) -> Network {
    let links: Vec<_> =
        data.get("links").items().iter().filter_map(|link| Some((link.get("id").str()?, link))).collect();
    let [older, devices] = [false, true].map(|keeps_bond_names| devices(&links, keeps_bond_names));
    let obstacle = links.iter().find_map(|(_, link)| fatal_fault(link));
    let on_link = |link: &str, node: &Node| {
        let [older, newer] = [&older, &devices].map(|names| names.get(link).cloned().flatten());
        let (device, device_by_version) =
            if older == newer { (newer, None) } else { (None, older.zip(newer).map(Into::into)) };
        let span = node.get("id").span.or(node.span);
        Interface { link: link.into(), device, device_by_version, obstacle, span, ..Interface::default() }
    };

    let (mut interfaces, mut used, mut unlinked) = (Vec::new(), HashSet::new(), Vec::new());
    for network in data.get("networks").items() {
        let id = network.get("id").str().unwrap_or_default();
        let link = network.get("link").str().unwrap_or(id);
        let mut interface = Interface { id: id.into(), ..on_link(link, network) };
        add_subnet(&mut interface, network, network.get("ip_address"), network.get("netmask"));
        interfaces.push(interface);
        used.insert(link);
        if !devices.contains_key(link) && !network.get("link").is_blank() {
            unlinked.push(Dangling { from: id.into(), to: link.into(), span: network.get("link").span });
        }
    }
    interfaces.extend(links.iter().filter(|(id, _)| !used.contains(id)).map(|(id, link)| on_link(id, link)));

    let parts = links.iter().flat_map(|&(id, link)| {
        link.get("bond_links").items().iter().chain([link.get("vlan_link")]).map(move |part| (id, part))
    });
    let mut network = connect(Format::OpenStack, interfaces, parts.collect());
    network.dangling.extend(unlinked);
    network
}

/// What makes cloud-init give up on all of the data.
fn fatal_fault(link: &Node) -> Option<Obstacle> {
    let lacks = |key| link.get(key).is_blank();
    let (cause, hint) = match link.get("type") {
        kind if kind.is("bond") => return None,
        kind if kind.is("vlan") => link.entry("vlan_mac_address").is_none().then_some((
            "cloud-init gives up on a VLAN with no `vlan_mac_address`",
            "Add it. Its value may be null.",
        ))?,
        _ => (lacks("name") && lacks("ethernet_mac_address")).then_some((
            "cloud-init gives up on a link with neither a `name` nor an `ethernet_mac_address`",
            "Add one of them.",
        ))?,
    };
    Some(Obstacle { cause, hint, span: link.get("id").span })
}

/// The names that cloud-init gives the links. A link's id is not one: without a `name`, only the host knows it.
/// Before 26.1, cloud-init numbers a bond even if it has a `name`.
fn devices<'n>(links: &[(&'n str, &Node)], keeps_bond_names: bool) -> HashMap<&'n str, Option<String>> {
    let mut devices = HashMap::new();
    let mut bond_names = (0..).map(|number| format!("bond{number}"));
    for &(id, link) in links {
        let name = link.get("name").str().map(str::to_owned);
        let numbered = link.get("type").is("bond").then(|| bond_names.next()).flatten();
        devices.insert(id, if keeps_bond_names { name.or(numbered) } else { numbered.or(name) });
    }
    for &(id, vlan) in links.iter().filter(|(_, link)| link.get("type").is("vlan")) {
        let parent = vlan.get("vlan_link").str().and_then(|parent| devices.get(parent)?.as_deref());
        let name = parent.zip(vlan.get("vlan_id").str()).map(|(parent, tag)| format!("{parent}.{tag}"));
        devices.insert(id, name.filter(|name| name.len() <= 255));
    }
    devices
}
