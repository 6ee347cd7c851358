use crate::balancers::kube_vip::settings::{Announcement, KubeVip};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::rules::hosts::has_no_machines_yet;

pub static RULE: Rule = Rule {
    code: "conflicting-variable",
    severity: RuleSeverity::Error,
    finds: "A variable in kube-vip's `env` that contradicts the rest: a prefix that does not fit the VIP or the \
        version, a second mode, another address, or one host's name, address or router id for all of them.",
    breaks: "kube-vip refuses to start, or puts an address on the link that no rule has checked.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, env: {vip_subnet: \"128\"}}")],
        &[("{type: kube-vip}", "{type: kube-vip, env: {vip_subnet: \"24\"}}")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = cluster.settings::<KubeVip>().filter(|_| cluster.vip().is_some()) else { return };
    let mut report = |name: &str, fault: &str, hint: String| {
        findings.add(RULE.finding(format!("cluster.balancer.env.{name}"), format!("`{name}` {fault}"), hint));
    };
    let has_several_hosts = cluster.placement().nth(1).is_some() || has_no_machines_yet(cluster);
    let is_set = |name| settings.variable(name).is_some_and(|value| !value.is_empty());

    let prefix = settings.prefix_variable();
    for (lengths, vip) in cluster.vips().filter_map(|(vip, _)| Some((settings.variable(prefix)?, vip))) {
        // A pair has the IPv6 length last. On an IPv6 address, 32 would claim a vast range.
        let own = if vip.is_ipv4() { lengths.split(',').next() } else { lengths.rsplit(',').next() };
        let (shortest, longest) = if vip.is_ipv4() { (8, 32) } else { (48, 128) };
        if !own.and_then(|length| length.parse().ok()).is_some_and(|length| (shortest..=longest).contains(&length)) {
            report(
                prefix,
                &format!("is not a prefix length for {vip}"),
                format!("Write a bare number from {shortest} to {longest}, or remove it."),
            );
        }
    }
    if prefix == "vip_cidr" && is_set("vip_subnet") {
        report("vip_subnet", "means something else before kube-vip v0.9", "Use `vip_cidr`, or a newer image.".into());
    }
    let is_arp = settings.mode() == Announcement::Arp;
    let (own_mode, other_mode) = if is_arp { ("vip_arp", "bgp_enable") } else { ("bgp_enable", "vip_arp") };
    if settings.enables(other_mode) == Some(true) && settings.enables(own_mode) != Some(false) {
        report(other_mode, "turns on a second mode", "Remove it, and choose with `mode`.".into());
    }
    for (name, value) in
        ["address", "vip_address"].into_iter().filter_map(|name| Some((name, settings.variable(name)?)))
    {
        if !value.split(',').map(|part| part.parse().ok()).eq(cluster.vips().map(|(vip, _)| Some(vip))) {
            let second = if value.contains(',') { ", and `.address6` for the VIP in IPv6" } else { "" };
            report(
                name,
                "is not the endpoint's address",
                format!("Remove it, and set `cluster.endpoint.address`{second}."),
            );
        }
    }
    if is_set("bgp_routerid") && has_several_hosts {
        report(
            "bgp_routerid",
            "would give every host the same router id",
            "Remove it. A host's `bgpRouterId` sets its own.".into(),
        );
    }
    for (name, hint) in [
        ("vip_nodename", "Remove it. Each pod is given its own node's name."),
        ("bgp_sourceip", "Remove it, or name the interface with `bgp_sourceif`."),
        ("mpbgp_ipv4", "Remove it, and set `mpbgp_nexthop: auto_sourceif` and `bgp_sourceif`."),
        ("mpbgp_ipv6", "Remove it, and set `mpbgp_nexthop: auto_sourceif` and `bgp_sourceif`."),
    ] {
        if is_set(name) && has_several_hosts {
            report(name, "can be right on one host only", hint.into());
        }
    }
    if is_set("bgp_sourceip") && is_set("bgp_sourceif") {
        report("bgp_sourceip", "cannot be used together with `bgp_sourceif`", "Keep one of them.".into());
    }
}
