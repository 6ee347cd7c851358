//! k3s-ansible: k3s-io's, which installs no balancer, and techno-tim's, which installs kube-vip.

use super::endpoint;
use super::installer::{Installer, NO_ADDRESS, NO_PREFIX};
use crate::findings::Findings;
use crate::read::fields::{comma_list, joined, section, stated_or, word};
use crate::read::format::Advice;
use crate::read::inventory::{Playbook, Variables};
use crate::syntax::{Node, Span};

pub const INSTALLER: Installer = Installer {
    playbook: Playbook {
        name: "k3s-ansible",
        servers: "server",
        others: &["agent"],
        implied: &[("server", &["master"]), ("agent", &["node"]), ("k3s_cluster", &["server", "agent"])],
        alias: None,
        variables: &["k3s_", "api_endpoint", "apiserver_endpoint"],
    },
    marks: &["k3s_cluster", "k3s_version", "apiserver_endpoint"],
    group_variables: [&["server_group", "group_name_master"], &["agent_group"]],
    address_variables: &["k3s_node_ip", "node_ip"],
    interface_variables: &["kube_vip_iface", "flannel_iface"],
    cluster,
};

pub const ADVICE: &[Advice] = &[
    NO_ADDRESS,
    NO_PREFIX,
    ("no-control-plane", "hosts", "Put the servers in the group `server`, or in `master` for techno-tim's playbook."),
    (
        "missing-vip",
        "address",
        "Set `apiserver_endpoint` to an address that no machine has and no DHCP server gives out.",
    ),
    ("guessed-interface", "interface", "Set `kube_vip_iface`, for all hosts or for each."),
    ("unknown-version", "image", "Set `kube_vip_tag_version` to a tag such as `v1.2.3`."),
    ("broken-version", "image", "Set `kube_vip_tag_version` to a later release."),
    ("missing-bgp-peer", "peers", "Set `kube_vip_bgp_peeraddress` and `kube_vip_bgp_peeras` to your router's."),
];

fn cluster<'a>(variables: &mut Variables<'_, 'a>, servers: &[Node<'a>], findings: &mut Findings) -> Node<'a> {
    let (endpoint, balancer, pools) = if variables.is_set("apiserver_endpoint") {
        let vip = variables.get("apiserver_endpoint");
        let span = vip.span;
        (section([("address", vip)], span), kube_vip(variables, span), metallb_pools(variables))
    } else {
        let endpoint = endpoint::fixed(variables, &["api_endpoint", "master_ip"], servers, findings);
        (endpoint.clone(), endpoint::external(&endpoint), Node::default())
    };
    let fields = [
        ("distribution", word("k3s")),
        ("kubernetesVersion", variables.if_plain("k3s_version")),
        ("endpoint", endpoint),
        ("apiServerPort", variables.get("api_port")),
        ("externalEtcd", variables.if_plain("use_external_database")),
        ("servicePools", pools),
        ("balancer", balancer),
    ];
    Node::map(fields, Span::NONE)
}

fn kube_vip<'a>(variables: &mut Variables<'_, 'a>, span: Span) -> Node<'a> {
    let is_bgp = variables.flag("kube_vip_bgp") == Some(true) && variables.flag("kube_vip_arp") == Some(false);
    let peer = |address: &Node<'a>, number: &Node<'a>| {
        Node::map([("address", address.clone()), ("as", number.clone())], address.span)
    };
    let mut bgp = Node::default();
    if is_bgp {
        let listed = variables.get("kube_vip_bgp_peers");
        let mut peers: Vec<_> =
            listed.items().iter().map(|it| peer(it.get("peer_address"), it.get("peer_asn"))).collect();
        if peers.is_empty() && variables.is_set("kube_vip_bgp_peeraddress") {
            peers.push(peer(
                &variables.get("kube_vip_bgp_peeraddress"),
                &stated_or(&variables.get("kube_vip_bgp_peeras"), "64512"),
            ));
        }
        bgp = Node::map(
            [("as", stated_or(&variables.get("kube_vip_bgp_as"), "64513")), ("peers", Node::list(peers, span))],
            span,
        );
    }
    let tag = stated_or(&variables.get("kube_vip_tag_version"), "v0.7.2");
    let services = variables.written("kube_vip_lb_ip_range").map(|range| Node::text("true", range.span));
    let fields = [
        ("type", Node::text("kube-vip", span)),
        ("image", joined("ghcr.io/kube-vip/kube-vip:", tag)),
        ("mode", if is_bgp { word("bgp") } else { Node::default() }),
        ("bgp", bgp),
        ("env", section([("svc_enable", services.unwrap_or_default())], span)),
    ];
    Node::map(fields, span)
}

/// The playbook installs MetalLB unless kube-vip or Cilium serves the Services.
fn metallb_pools<'a>(variables: &mut Variables<'_, 'a>) -> Node<'a> {
    let has_cilium = variables.is_set("cilium_iface") && variables.if_plain("cilium_bgp").is_true();
    let ranges = variables.if_plain("metal_lb_ip_range");
    if has_cilium || variables.is_set("kube_vip_lb_ip_range") || ranges.is_blank() {
        return Node::default();
    }
    Node::list(ranges.one_or_more().iter().flat_map(comma_list), ranges.span)
}
