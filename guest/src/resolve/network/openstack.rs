//! OpenStack's `network_data.json`.

use std::collections::{HashMap, HashSet};

use super::{add_subnet, connect};
use crate::model::network::{Dangling, Format, Interface, Network};
use crate::syntax::Node;

pub fn read(data: &Node) -> Network {
    let links: Vec<_> =
        data.get("links").items().iter().filter_map(|link| Some((link.get("id").str()?, link))).collect();
    let devices = devices(&links);
    let on_link = |link: &str, node: &Node| Interface {
        link: link.into(),
        device: devices.get(link).cloned().flatten(),
        span: node.get("id").span.or(node.span),
        ..Interface::default()
    };

    let (mut interfaces, mut used, mut unlinked) = (Vec::new(), HashSet::new(), Vec::new());
    for network in data.get("networks").items() {
        let id = network.get("id").str().unwrap_or_default();
        let link = network.get("link").str().unwrap_or(id);
        let mut interface = Interface { id: id.into(), ..on_link(link, network) };
        add_subnet(&mut interface, network, "ip_address");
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

/// The names that cloud-init gives the links. A link's id is not one: without a `name`, only the host knows it.
fn devices<'n>(links: &[(&'n str, &Node)]) -> HashMap<&'n str, Option<String>> {
    let mut devices = HashMap::new();
    let mut unnamed_bonds = (0..).map(|number| format!("bond{number}"));
    for &(id, link) in links {
        let name = link.get("name").str().map(str::to_owned);
        devices.insert(id, name.or_else(|| link.get("type").is("bond").then(|| unnamed_bonds.next()).flatten()));
    }
    for &(id, vlan) in links.iter().filter(|(_, link)| link.get("type").is("vlan")) {
        let parent = vlan.get("vlan_link").str().and_then(|parent| devices.get(parent)?.as_deref());
        let name = parent.zip(vlan.get("vlan_id").str()).map(|(parent, tag)| format!("{parent}.{tag}"));
        devices.insert(id, name.filter(|name| name.len() <= 255));
    }
    devices
}
