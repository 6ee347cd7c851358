//! kubespray's `kube_vip_` variables.

use super::balancer::{Frontend, domain, image};
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::deferred::is_unresolved;
use crate::read::fields::{bgp_peer, comma_list, section, stated_or, word};
use crate::read::inventory::Variables;
use crate::read::rules::ignored_setting;
use crate::syntax::{Node, Span};

/// kube-vip's own name for a switch, and kubespray's.
const SWITCHES: [(&str, &str); 7] = [
    ("svc_enable", "kube_vip_services_enabled"),
    ("svc_election", "kube_vip_enableServicesElection"),
    ("lb_enable", "kube_vip_lb_enable"),
    ("vip_leaderelection", "kube_vip_leader_election_enabled"),
    ("enable_node_labeling", "kube_vip_enable_node_labeling"),
    ("cp_detect", "kube_vip_cp_detect"),
    ("vip_ddns", "kube_vip_ddns_enabled"),
];
const TEXTS: [(&str, &str); 6] = [
    ("vip_leasename", "kube_vip_leasename"),
    ("svc_leasename", "kube_vip_svc_leasename"),
    ("vip_servicesinterface", "kube_vip_services_interface"),
    ("lb_fwdmethod", "kube_vip_lb_fwdmethod"),
    ("bgp_sourceip", "kube_vip_bgp_sourceip"),
    ("bgp_sourceif", "kube_vip_bgp_sourceif"),
];
const LEASE: [(&str, &str, &str); 3] = [
    ("duration", "kube_vip_leaseduration", "5"),
    ("renewDeadline", "kube_vip_renewdeadline", "3"),
    ("retryPeriod", "kube_vip_retryperiod", "1"),
];
const DEFAULT_AS: &str = "65000";

pub fn read<'a>(variables: &mut Variables<'_, 'a>, outer: &Node<'a>, findings: &mut Findings) -> Frontend<'a> {
    let address = variables.get("kube_vip_address");
    let dialled = outer.get("address");
    if !dialled.is_blank() && !address.is_blank() && !is_unresolved(&address) && dialled.str() != address.str() {
        let message =
            "`loadbalancer_apiserver.address` is not `kube_vip_address`, and is left out: clients will dial the VIP";
        findings.add(
            ignored_setting::RULE
                .finding("cluster.balancer", message, "Give both the same address.")
                .span(dialled.span),
        );
    }
    let span = variables.get("kube_vip_enabled").span;
    let endpoint =
        Node::map([("domain", domain(variables)), ("address", address), ("port", outer.get("port").clone())], span);

    let mode = match ["kube_vip_arp_enabled", "kube_vip_bgp_enabled"].map(|name| variables.flag(name) == Some(true)) {
        [true, false] => word("arp"),
        [false, true] => word("bgp"),
        [both, _] => {
            let message =
                format!("kube-vip has {} mode, and would refuse to start", if both { "more than one" } else { "no" });
            let hint = "Set exactly one of `kube_vip_arp_enabled` and `kube_vip_bgp_enabled` to true.";
            variables.deferred.unresolved(invalid_value::RULE.finding("", message, hint).span(span))
        }
    };
    let is_bgp = mode.is("bgp");
    let env = environment(variables, span);
    let name =
        if env.get("lb_fwdmethod").is("masquerade") { "kube-vip/kube-vip-iptables" } else { "kube-vip/kube-vip" };
    let tag = match variables.get("kube_vip_version") {
        version if is_unresolved(&version) => version,
        version => Node::text(format!("v{}", version.str().unwrap_or("1.0.3").trim_start_matches('v')), version.span),
    };
    // The three timings only fit together, so one that is stated brings kubespray's defaults for the others.
    let has_lease = LEASE.iter().any(|(_, name, _)| variables.is_set(name));
    let lease = LEASE.map(|(key, name, default)| (key, stated_or(&variables.get(name), default)));
    let has_metrics = variables.flag("kube_vip_metrics_enabled") == Some(true);
    let metrics_port = has_metrics.then(|| stated_or(&variables.get("kube_vip_metrics_port"), "2112"));
    let fields = [
        ("type", Node::text("kube-vip", span)),
        ("image", image(variables, "kube_vip", ("github_image_repo", "ghcr.io"), name, tag)),
        ("mode", mode),
        ("bgp", if is_bgp { bgp(variables, span) } else { Node::default() }),
        ("lease", section(lease.into_iter().filter(|_| has_lease), Span::NONE)),
        ("metricsPort", metrics_port.unwrap_or_default()),
        ("env", env),
    ];
    const HOST_FIELDS: &[(&str, &str)] =
        &[("interface", "kube_vip_interface"), ("bgpRouterId", "kube_vip_bgp_routerid")];
    Frontend { balancer: Node::map(fields, span), endpoint, host_fields: &HOST_FIELDS[..1 + usize::from(is_bgp)] }
}

fn environment<'a>(variables: &mut Variables<'_, 'a>, span: Span) -> Node<'a> {
    let mut env = Vec::from(TEXTS.map(|(key, name)| (key, variables.get(name))));
    for (key, name) in SWITCHES {
        let state = variables.flag(name).map(|is_on| Node::text(is_on.to_string(), variables.get(name).span));
        env.push((key, state.unwrap_or_default()));
    }
    let mut env = section(env, span);
    if !env.get("bgp_sourceip").is_blank() && !env.get("bgp_sourceif").is_blank() {
        let message = "`kube_vip_bgp_sourceip` and `kube_vip_bgp_sourceif` are both set";
        let finding = invalid_value::RULE.finding("", message, "Keep one of them.").span(env.get("bgp_sourceif").span);
        *env.field_mut("bgp_sourceif") = variables.deferred.unresolved(finding);
    }
    env
}

fn bgp<'a>(variables: &mut Variables<'_, 'a>, span: Span) -> Node<'a> {
    let listed = variables.get("kube_vip_bgppeers");
    let mut peers = Vec::new();
    for entry in listed.one_or_more().iter().flat_map(comma_list) {
        // No message may repeat the entry: any part of a malformed one could be its password.
        let hint =
            "Write `address:AS:password:multihop`, with an IPv6 address in brackets and no `:` or `,` in the password.";
        let malformed =
            || invalid_value::RULE.finding("", "an item of `kube_vip_bgppeers` is not a peer", hint).span(entry.span);
        peers.push(if is_unresolved(&entry) {
            entry
        } else {
            bgp_peer(&entry).unwrap_or_else(|| variables.deferred.unresolved(malformed()))
        });
    }
    let address = variables.get("kube_vip_bgp_peeraddress");
    if !address.is_blank() {
        let (span, number) = (address.span, stated_or(&variables.get("kube_vip_bgp_peeras"), DEFAULT_AS));
        peers.push(Node::map(
            [("address", address), ("as", number), ("password", variables.get("kube_vip_bgp_peerpass"))],
            span,
        ));
    }
    let peers = peers.iter().find(|peer| is_unresolved(peer)).cloned().unwrap_or_else(|| Node::list(peers, span));
    Node::map([("as", variables.get("kube_vip_local_as")), ("peers", peers)], span)
}
