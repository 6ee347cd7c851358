//! What else serves addresses in the cluster: kube-proxy and MetalLB.

use crate::read::fields::{comma_list, stated_or};
use crate::read::inventory::Variables;
use crate::syntax::Node;

pub fn has_kube_proxy(variables: &mut Variables) -> bool {
    let plugin = stated_or(&variables.if_plain("kube_network_plugin"), "calico");
    let replacements = [
        ("calico", "calico_bpf_enabled"),
        ("cilium", "cilium_kube_proxy_replacement"),
        ("kube-router", "kube_router_run_service_proxy"),
    ];
    let is_replaced = replacements.iter().filter(|(name, _)| plugin.is(name)).any(|(_, switch)| {
        let state = variables.if_plain(switch);
        state.is_true() || state.is("strict")
    });
    let is_skipped = ["kubeadm_init_phases_skip", "kubeadm_init_phases_skip_default"]
        .iter()
        .any(|name| variables.if_plain(name).items().iter().any(|phase| phase.is("addon/kube-proxy")));
    !(is_replaced || is_skipped || variables.if_plain("kube_proxy_remove").is_true())
}

/// The ranges that MetalLB hands out unasked, if it is on.
pub fn metallb_pools<'a>(variables: &mut Variables<'_, 'a>) -> Node<'a> {
    let enabled = variables.if_plain("metallb_enabled");
    if !enabled.is_true() {
        return Node::default();
    }
    // Older releases have variables of their own for the first pool.
    let first = [
        ("ip_range", variables.if_plain("metallb_ip_range")),
        ("auto_assign", variables.if_plain("metallb_auto_assign")),
    ];
    let named =
        ["metallb_config.address_pools", "metallb_additional_address_pools"].map(|name| variables.if_plain(name));
    let first = Node::map(first, enabled.span);
    let pools = named.iter().flat_map(Node::entries).map(|pool| &pool.node).chain([&first]);
    let automatic = pools.filter(|pool| pool.get("auto_assign").parsed() != Some(false));
    Node::list(automatic.flat_map(|pool| pool.get("ip_range").one_or_more()).flat_map(comma_list), enabled.span)
}
