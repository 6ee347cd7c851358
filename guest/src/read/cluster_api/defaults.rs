//! What Cluster API's objects tell of the fields that the document leaves out.

use std::net::IpAddr;

use super::control_plane::{ADDED_NAMES, COMMAND_MARK, ControlPlane};
use super::template::has_variable;
use crate::audit::{KubeVip, Stated};
use crate::read::fields::{section, word};
use crate::read::merge::overlay;
use crate::read::running::kube_vip_as_cluster;
use crate::rules::hosts::EACH_MACHINE;
use crate::syntax::{Node, Span};
use crate::values::{Domain, Identifier, Port, Scalar, Subnet, Version};

/// As `cluster`. The old kube-vip's own settings are part of it only if the input chooses no balancer.
pub fn cluster<'a>(plane: &ControlPlane<'a>, stated: &Node) -> Node<'a> {
    let chosen = stated.at("balancer.type");
    let mut cluster = Node::map([], Span::NONE);
    if let Some((manifest, pod)) = plane.kube_vip() {
        cluster = of_pod(manifest, pod);
        if !chosen.is_blank() {
            cluster.take("balancer");
        }
        // Such a variable may come out empty, which only kube-vip can do with.
        if !chosen.is_blank() && !chosen.is("kube-vip") && cluster.get("interface").str().is_some_and(has_variable) {
            cluster.take("interface");
        }
    }
    if chosen.is_blank() {
        keep_own_names(plane, &mut cluster);
    }
    if let Some(endpoint) = plane.endpoint() {
        if cluster.at("endpoint.address6").is_blank() {
            cluster.fill("endpoint.address", usable::<IpAddr>(endpoint.get("host")));
        }
        cluster.fill("endpoint.port", usable::<Port>(endpoint.get("port")));
    }
    if ["address", "address6"].iter().any(|key| !stated.get("endpoint").get(key).is_blank()) {
        let endpoint = cluster.field_mut("endpoint");
        drop((endpoint.take("address"), endpoint.take("address6")));
    }
    overlay(&mut cluster, section([("apiServerPort", usable::<Port>(plane.api_ports()[0]))], Span::NONE));
    cluster.fill("kubernetesVersion", usable::<Version>(plane.object.at("spec.version")));
    for (field, network) in [("podSubnets", "pods"), ("serviceSubnets", "services")] {
        let blocks = plane.cluster().map(|it| it.at("spec.clusterNetwork").get(network).get("cidrBlocks"));
        let known =
            blocks.filter(|list| list.is_list() && list.items().iter().all(|it| it.parsed::<Subnet>().is_some()));
        cluster.fill(field, known.cloned().unwrap_or_default());
    }
    cluster
}

/// A provider may keep a placeholder there for a patch to replace.
fn usable<'a, T: Scalar>(node: &Node<'a>) -> Node<'a> {
    let is_usable = node.parsed::<T>().is_some() || node.str().is_some_and(has_variable);
    if is_usable { node.clone() } else { Node::default() }
}

fn node<'a>(stated: &Stated) -> Node<'a> {
    Node::text(stated.text.clone(), stated.span)
}

/// What is left behind here is reported later, by comparing the two pods.
fn of_pod<'a>(manifest: &Node, pod: &KubeVip) -> Node<'a> {
    let is_late = |value: &Stated| has_variable(&value.text) || value.text.contains("{{");
    let mut literal = KubeVip::all_in(manifest).swap_remove(0);
    literal.variables.retain(|_, value| !is_late(value));
    let mut cluster = kube_vip_as_cluster(&literal, &mut Vec::new());

    for (name, value) in pod.variables.iter().filter(|(_, value)| has_variable(&value.text)) {
        match &**name {
            "address" | "vip_address" | "vip_nodename" => {}
            "port" => cluster.fill("apiServerPort", node(value)),
            "vip_interface" if !pod.is_on("bgp_enable") => cluster.fill("interface", node(value)),
            _ => *cluster.field_mut("balancer").field_mut("env").field_mut(name.clone()) = node(value),
        }
    }
    if has_variable(&pod.image.text) {
        cluster.fill("balancer.image", node(&pod.image));
    }
    if let Some(interface) = pod.get("bgp_routerinterface") {
        cluster.fill("interface", usable::<Identifier>(&node(interface)));
    }
    let lengths = pod.get("vip_subnet").or(pod.get("vip_cidr")).map_or("", |lengths| &lengths.text);
    for (at, address) in pod.address().iter().flat_map(|list| list.text.split(',').take(2).map(str::trim).enumerate()) {
        let span = pod.address().map_or(Span::NONE, |address| address.span);
        let is_ipv6 = IpAddr::parse(address).map_or(at == 1 || lengths == "128", |ip| ip.is_ipv6());
        let field = if is_ipv6 { "endpoint.address6" } else { "endpoint.address" };
        cluster.fill(field, usable::<IpAddr>(&Node::text(address.to_owned(), span)));
    }
    cluster
}

/// The domain and the certificate's names of an earlier run, which no pod holds.
fn keep_own_names<'a>(plane: &ControlPlane<'a>, cluster: &mut Node<'a>) {
    let commands = plane.config().get("preKubeadmCommands").items().iter();
    let domain = commands.filter(|it| it.str().is_some_and(|it| it.ends_with(COMMAND_MARK))).find_map(|command| {
        let entry = command.str()?.strip_prefix("grep -qxF '")?.split('\'').next()?;
        Some(Node::text(entry.split_once(' ')?.1.to_owned(), command.span))
    });
    cluster.fill("endpoint.domain", usable::<Domain>(&domain.unwrap_or_default()));
    let is_endpoint = |name: &str| cluster.get("endpoint").entries().iter().any(|entry| entry.node.is(name));
    let further = plane.added(ADDED_NAMES).filter(|name| !is_endpoint(name));
    let further: Vec<_> = further.map(|name| Node::text(name.to_owned(), Span::NONE)).collect();
    if !further.is_empty() {
        cluster.fill("certSANs", Node::list(further, Span::NONE));
    }
}

/// Stands for the machines that Cluster API has yet to make. Each one's proxy can know only its own API server.
pub fn stand_in<'a>(cluster: &mut Node<'a>) -> Node<'a> {
    if cluster.at("balancer.type").is("kube-vip") && cluster.at("balancer.mode").is("bgp") {
        let interface = cluster.get("interface").clone();
        cluster.fill("balancer.env.bgp_routerinterface", interface);
    }
    cluster.take("initHost");
    let endpoint = cluster.get("endpoint");
    let first = endpoint.get("address").or(endpoint.get("address6"));
    let is_ipv6 = endpoint.get("address").is_blank() && !first.is_blank()
        || first.parsed().is_some_and(|ip: IpAddr| ip.is_ipv6());
    let fields = [
        ("name", word(EACH_MACHINE)),
        ("roles", Node::list([word("control-plane")], Span::NONE)),
        ("address", word(if is_ipv6 { "::1" } else { "127.0.0.1" })),
    ];
    Node::list([Node::map(fields, Span::NONE)], Span::NONE)
}
