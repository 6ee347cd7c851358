use ipnet::IpNet;

use super::examples::{KEEPALIVED, breaking};
use super::sharing::pairs;
use crate::findings::{Rule, RuleSeverity, Severity};
use crate::fleet::holdings::Election;
use crate::fleet::holdings::{Clash, Holdings};
use crate::order::Order;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "shared-router-id",
    severity: RuleSeverity::LowerableError,
    finds: "Two clusters whose keepalived has the same router id, by multicast, on one segment. If no prefix is \
        known and the VIPs share a /24, this is a warning.",
    breaks: "Each takes the other's advertisements for its own election's. A host gives way to one that holds another \
        address, and its own VIP is gone.",
    example: breaking(KEEPALIVED, &[("routerId: 20", "routerId: 10")]),
};

pub fn check(fleet: &[Holdings]) -> Vec<Clash> {
    let of_cluster = |(at, cluster): (usize, &'_ Holdings)| (0..cluster.elections.len()).map(move |index| (at, index));
    let elections = fleet.iter().enumerate().flat_map(of_cluster).map(|(at, index)| (at, &fleet[at].elections[index]));
    let mut uses: Vec<_> = elections.map(|(at, election)| (election.router_id, at, election)).collect();
    // Those of one segment are then next to each other.
    uses.order_by_key(|(.., election)| election.vip);
    let mut clashes = Vec::new();
    for [(id, at, own), (_, other, theirs)] in pairs(&mut uses, |own, other| share_segment(own, other)) {
        let is_sure = own.subnet.or(theirs.subnet).is_some();
        let place = if is_sure { "on this segment" } else { "on what is likely this segment" };
        let message = format!("{} also has the router id {id} {place}", quoted(&fleet[*other].name));
        let finding = RULE.finding("cluster.balancer.routerId", message, "Give each cluster its own router id. If the two are on separate networks, lower this rule in `policy.severity`.");
        clashes.push((*at, finding.span(own.span).severity(if is_sure { Severity::Error } else { Severity::Warning })));
    }
    clashes
}

fn share_segment(own: &Election, other: &Election) -> bool {
    let usual = || IpNet::new(own.vip, if own.vip.is_ipv4() { 24 } else { 64 }).ok();
    match (own.subnet, other.subnet) {
        (None, None) => usual().is_some_and(|subnet| subnet.contains(&other.vip)),
        (left, right) => {
            left.is_some_and(|it| it.contains(&other.vip)) || right.is_some_and(|it| it.contains(&own.vip))
        }
    }
}
