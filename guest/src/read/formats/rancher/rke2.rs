//! The RKE2 roles: rancherfederal's, which installs no balancer, and lablabs's, which installs keepalived or kube-vip.

use super::endpoint;
use super::installer::{Installer, NO_ADDRESS, NO_PREFIX};
use crate::findings::Findings;
use crate::read::fields::{comma_list, joined, section, stated_or, word};
use crate::read::format::Advice;
use crate::read::inventory::{Playbook, Variables};
use crate::syntax::{Node, Span};

pub const INSTALLER: Installer = Installer {
    playbook: Playbook {
        name: "RKE2",
        servers: "rke2_servers",
        others: &["rke2_agents"],
        implied: &[
            ("rke2_servers", &["masters"]),
            ("rke2_agents", &["workers"]),
            ("rke2_cluster", &["k8s_cluster", "rke2_servers", "rke2_agents"]),
        ],
        alias: None,
        variables: &["rke2_"],
    },
    marks: &["rke2_"],
    group_variables: [&["rke2_servers_group_name"], &["rke2_agents_group_name"]],
    address_variables: &["host_rke2_config.node-ip", "rke2_config.node-ip", "node_ip", "rke2_bind_address"],
    interface_variables: &["rke2_interface"],
    cluster,
};

pub const ADVICE: &[Advice] = &[
    NO_ADDRESS,
    NO_PREFIX,
    ("no-control-plane", "hosts", "Put the servers in the group `rke2_servers`, or in `masters` for lablabs's role."),
    ("missing-vip", "address", "Set `rke2_api_ip` to an address that no machine has and no DHCP server gives out."),
    ("guessed-interface", "interface", "Set `rke2_interface`, for all hosts or for each."),
    ("unknown-version", "image", "Give `rke2_kubevip_image` a tag such as `v1.2.3`."),
    (
        "short-lease",
        "lease",
        "Set `rke2_kubevip_leaseduration: 15` and `rke2_kubevip_renewdeadline: 10`, unless etcd is on fast disks.",
    ),
    (
        "invalid-lease",
        "lease",
        "Set `rke2_kubevip_leaseduration: 15`, `rke2_kubevip_renewdeadline: 10` and `rke2_kubevip_retryperiod: 1`.",
    ),
];

fn cluster<'a>(variables: &mut Variables<'_, 'a>, servers: &[Node<'a>], findings: &mut Findings) -> Node<'a> {
    // keepalived is on by default, and wins. It has no proxy behind it, so it is not the balancer that fairlead has.
    let has_kube_vip = variables.flag("rke2_ha_mode") == Some(true)
        && variables.flag("rke2_ha_mode_keepalived") == Some(false)
        && variables.flag("rke2_ha_mode_kubevip") == Some(true);
    let (endpoint, balancer) = if has_kube_vip {
        (section([("address", variables.get("rke2_api_ip"))], Span::NONE), kube_vip(variables))
    } else {
        let mut names = ["rke2_api_ip", "kubernetes_api_server_host", "rke2_kubernetes_api_server_host"];
        if variables.inventory.find_group("masters").is_none() && !variables.is_set("rke2_type") {
            names.reverse();
        }
        let endpoint = endpoint::fixed(variables, &names, servers, findings);
        (endpoint.clone(), endpoint::external(&endpoint))
    };
    let versions =
        ["rke2_version", "rke2_install_version", "install_rke2_version"].map(|name| variables.if_plain(name));
    let mut subnets = |name| {
        let stated = variables.if_plain(name);
        if stated.is_blank() {
            stated
        } else {
            Node::list(stated.one_or_more().iter().flat_map(comma_list), stated.span)
        }
    };
    let fields = [
        ("distribution", word("rke2")),
        ("kubernetesVersion", versions.into_iter().find(|version| !version.is_blank()).unwrap_or_default()),
        ("endpoint", endpoint),
        ("podSubnets", subnets("rke2_cluster_cidr")),
        ("serviceSubnets", subnets("rke2_service_cidr")),
        ("kubeProxy", if variables.if_plain("disable_kube_proxy").is_true() { word("none") } else { Node::default() }),
        ("balancer", balancer),
    ];
    Node::map(fields, Span::NONE)
}

fn kube_vip<'a>(variables: &mut Variables<'_, 'a>) -> Node<'a> {
    let span = variables.get("rke2_ha_mode_kubevip").span;
    let mut setting = |name: &str, default| stated_or(&variables.get(&format!("rke2_kubevip_{name}")), default);
    let lease = [
        ("duration", "leaseduration", "5"),
        ("renewDeadline", "renewdeadline", "3"),
        ("retryPeriod", "retryperiod", "1"),
    ];
    let lease = Node::map(lease.map(|(key, name, default)| (key, setting(name, default))), Span::NONE);
    let switches = [
        ("svc_enable", "svc_enable", "true"),
        ("svc_election", "service_election_enable", "true"),
        ("lb_enable", "ipvs_lb_enable", "false"),
    ];
    let switches = switches.map(|(key, name, default)| {
        let stated = setting(name, default);
        (key, stated.parsed().map_or_else(|| stated.clone(), |is_on: bool| Node::text(is_on.to_string(), stated.span)))
    });
    let mut env = Node::map(switches, Span::NONE);
    env.fill("prometheus_server", joined(":", setting("metrics_port", "2112")));
    let image = setting("image", "ghcr.io/kube-vip/kube-vip:v0.9.2");
    for argument in variables.get("rke2_kubevip_args").items() {
        if let Some(name) = argument.get("param").str() {
            *env.field_mut(name.to_owned()) = argument.get("value").clone();
        }
    }
    Node::map([("type", Node::text("kube-vip", span)), ("image", image), ("lease", lease), ("env", env)], span)
}
