//! Reads network data leniently: real files break their own schemas, and only addresses and links matter here.

mod cloud_init_v1;
mod ip_addr;
mod netplan;
mod openstack;

use std::collections::HashMap;
use std::net::IpAddr;

use crate::document::RawTree;
use crate::findings::input::{invalid_syntax, unknown_format};
use crate::findings::{Finding, Findings};
use crate::model::Host;
use crate::model::network::{Dangling, Format, Interface, Network, Obstacle, Static};
use crate::syntax::{self, Budget, Node, Sources, Span};
use crate::values::{HostAddress, Scalar};

const LONGEST_NAME: usize = 15;

/// `vips` may be on the host's links now, and are not its own.
pub fn read(data: &Node, host: &Host, vips: &[IpAddr], sources: &Sources, findings: &mut Findings) -> Option<Network> {
    let path = || host.path("networkData");
    let unknown = || {
        let message = format!("the network data of {} is in no known format", host.name);
        let hint = "Give OpenStack's network_data.json (`links`, `networks`), cloud-init's version 1 (`config`), \
                    version 2 or netplan (`ethernets`, `bonds`, `vlans`, `bridges`), or what `ip -j addr` prints.";
        unknown_format::RULE.finding(path(), message, hint)
    };
    let result: Result<Network, Finding> = match data.raw().map(RawTree::text).as_deref() {
        None => of_tree(data, vips).ok_or_else(unknown),
        Some(text) => match syntax::parse(text, Span::NONE, &mut Budget::default()) {
            Ok(documents) => documents.iter().find_map(|node| of_tree(node, vips)).ok_or_else(unknown),
            Err(error) => {
                let mut finding =
                    invalid_syntax::from_parser(&error, &path(), sources.within(data.span, text, error.offset));
                let line = text[..error.offset].matches('\n').count() + 1;
                finding.message = format!("line {line} of the network data of {}: {}", host.name, finding.message);
                Err(finding)
            }
        },
    };
    result.map_err(|finding| findings.add(finding.host(host.name).invalidates(path()))).ok()
}

pub fn is_network_data(node: &Node) -> bool {
    of_tree(node, &[]).is_some()
}

/// Nothing if the text cannot be read.
pub fn of_text(text: &str) -> Option<Network> {
    let text = RawTree::text(text);
    syntax::parse(&text, Span::NONE, &mut Budget::default()).ok()?.iter().find_map(|node| of_tree(node, &[]))
}

fn of_tree(node: &Node, vips: &[IpAddr]) -> Option<Network> {
    let node = node.get("network").or(node);
    if ip_addr::is_listing(node) {
        Some(ip_addr::read(node, vips))
    } else if node.entry("networks").is_some() || node.entry("links").is_some() {
        Some(openstack::read(node))
    } else if node.get("config").is_list() {
        Some(cloud_init_v1::read(node))
    } else {
        netplan::is_netplan(node).then(|| netplan::read(node))
    }
}

/// A prefix on the address wins over a separate mask, as in cloud-init.
fn assigned(address: &Node, mask: &Node) -> Option<Static> {
    let text = address.str()?;
    let parsed = match (HostAddress::parse(text), mask.str()) {
        (Some(bare @ HostAddress { prefix: None, .. }), Some(mask)) => {
            bare.with_mask(mask).ok_or(format!("{text}/{mask}"))
        }
        (parsed, _) => parsed.ok_or(text.to_owned()),
    };
    Some(Static { address: parsed, span: address.span })
}

/// Adds an OpenStack network or a version 1 subnet. Its type decides: cloud-init ignores a dynamic one's address.
fn add_subnet(interface: &mut Interface, subnet: &Node, address: &Node, mask: &Node) {
    let kind = subnet.get("type").str().unwrap_or_default().to_lowercase();
    if matches!(&*kind, "ipv4" | "ipv6" | "static" | "static6") {
        interface.statics.extend(assigned(address, mask));
    } else if kind.contains("slaac") || kind.contains("stateless") {
        interface.dynamic = interface.dynamic.or(Some("SLAAC"));
    } else if kind.contains("dhcp") {
        interface.dynamic = Some("DHCP");
    }
}

/// Notes what each bond, bridge or VLAN is built on. `references` pairs its link with each node that names a part.
fn connect(format: Format, mut interfaces: Vec<Interface>, references: Vec<(&str, &Node)>) -> Network {
    let mut by_link: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, interface) in interfaces.iter().enumerate() {
        by_link.entry(interface.link.clone()).or_default().push(at);
    }
    let mut dangling = Vec::new();
    for (upper, reference) in references {
        let Some(lower) = reference.str() else { continue };
        let Some(&[first, ..]) = by_link.get(lower).map(Vec::as_slice) else {
            dangling.push(Dangling { from: upper.into(), to: lower.into(), span: reference.span });
            continue;
        };
        interfaces[first].carries = by_link.get(upper).map(|upper| interfaces[upper[0]].name().to_owned());
    }
    for interface in &mut interfaces {
        let names = interface.device.iter().chain(interface.device_by_version.iter().flatten());
        if names.map(String::len).min().is_some_and(|length| length > LONGEST_NAME) {
            let cause = "its name would be longer than the 15 bytes that Linux allows";
            interface.obstacle = Some(Obstacle { cause, hint: "Shorten it, or its parent's.", span: interface.span });
        }
    }
    Network { format, interfaces, dangling }
}
