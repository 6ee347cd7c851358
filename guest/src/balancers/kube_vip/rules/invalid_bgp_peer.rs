use std::collections::HashSet;
use std::net::IpAddr;

use crate::findings::examples::{BGP, Example};
use crate::findings::input::missing_field;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::{HostAddress, usability};

pub static RULE: Rule = Rule {
    code: "invalid-bgp-peer",
    severity: RuleSeverity::Error,
    finds: "A BGP peer that is incomplete, repeated, a control-plane host or no usable address, or whose \
        password kube-vip cannot read; or no peer in the VIP's address family.",
    breaks: "kube-vip exits, or no router learns the VIP. Its list of peers has no escaping, so a password cannot hold `:` or `,`.",
    example: Example::breaking(BGP, &[("address: 192.0.2.1,", "address: 192.0.2.12,")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = super::bgp(cluster) else { return };
    let families: Vec<_> = settings.peers().iter().filter_map(|peer| Some(peer.address?.is_ipv4())).collect();
    let is_foreign = |vip: &IpAddr| !families.is_empty() && !families.contains(&vip.is_ipv4());
    // Without it, a session carries only routes of its own family: `AddPeer` in kube-vip's pkg/bgp/peers.go.
    let is_multiprotocol = settings.variable("mpbgp_nexthop").is_some_and(|mode| !mode.is_empty())
        && settings.image_version().is_none_or(|version| version.numbers() >= [0, 8, 10]);
    if let Some(vip) = cluster.vips().map(|(vip, _)| vip).find(|vip| is_foreign(vip) && !is_multiprotocol) {
        findings.add(RULE.finding(
            "cluster.balancer.bgp.peers",
            format!("no peer is in the address family of {vip}, so none would learn it"),
            "Add such a peer, or with v0.8.10 or later set `mpbgp_nexthop: auto_sourceif` and `bgp_sourceif` in `env`.",
        ));
    }
    let mut seen = HashSet::new();
    for (index, peer) in settings.peers().iter().enumerate() {
        let path = |field| format!("cluster.balancer.bgp.peers[{index}].{field}");
        for (field, is_there) in [("address", peer.address.is_some()), ("as", peer.number.is_some())] {
            if !is_there {
                findings.add(missing_field::RULE.finding(
                    path(field),
                    format!("a BGP peer has no `{field}`"),
                    "Give the router's address and AS number.",
                ));
            }
        }
        let mut report = |field, message: String, hint| findings.add(RULE.finding(path(field), message, hint));
        if peer
            .password
            .as_ref()
            .is_some_and(|password| password.reveal().contains(|part: char| part.is_control() || ":,".contains(part)))
        {
            report(
                "password",
                "kube-vip cannot read a password with a colon, a comma or a line break".into(),
                "Choose another, here and on the router.",
            );
        }
        let Some(ip) = peer.address else { continue };
        if !seen.insert(ip) {
            report("address", format!("the peer {ip} is listed twice"), "Remove one of them.");
        } else if let Some(host) = cluster.placement().find(|host| host.owns(ip)) {
            let message = format!("the peer {ip} is {}, which would dial itself", host.name);
            let hint = "List the routers. kube-vip never accepts a BGP session.";
            findings.add(RULE.finding(path("address"), message, hint).host(host.name));
        } else if let Err(what) = usability(HostAddress { ip, prefix: None }) {
            report("address", format!("the peer {ip} is {what}"), "Give the router's address.");
        } else if ip.is_ipv6() && !settings.reads_ipv6_peers() {
            report("address", "this image of kube-vip cannot read an IPv6 peer".into(), "Use v0.6 or later.");
        }
    }
}
