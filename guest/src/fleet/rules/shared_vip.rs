use std::collections::HashSet;

use super::examples::{KEEPALIVED, breaking};
use super::sharing::pairs;
use crate::findings::{Rule, RuleSeverity};
use crate::fleet::holdings::Endpoint;
use crate::fleet::holdings::{Clash, Holdings};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "shared-vip",
    severity: RuleSeverity::LowerableError,
    finds: "Two clusters with one VIP, or with one address and port as their endpoint; or a VIP that is a host of \
        another cluster.",
    breaks: "On one network, the address moves between them, and clients reach the wrong cluster.",
    example: breaking(KEEPALIVED, &[("192.0.2.20", "192.0.2.10")]),
};

pub fn check(fleet: &[Holdings]) -> Vec<Clash> {
    let mut uses = Vec::new();
    for (at, cluster) in fleet.iter().enumerate() {
        uses.extend(cluster.endpoints.iter().map(|endpoint| (endpoint.address, at, Some(endpoint))));
    }
    let vips: HashSet<_> =
        uses.iter().filter(|(.., it)| it.is_some_and(|it| it.port.is_none())).map(|(ip, ..)| *ip).collect();
    for (at, cluster) in fleet.iter().enumerate() {
        uses.extend(cluster.hosts.iter().filter(|(ip, _)| vips.contains(ip)).map(|(ip, _)| (*ip, at, None)));
    }
    // One balancer outside may serve several clusters, on a port for each.
    let clashing = pairs(&mut uses, |own, other| match (own, other) {
        (Some(own), Some(other)) => own.port.is_none() || other.port.is_none() || own.port == other.port,
        (own, _) => own.is_some_and(|own| own.port.is_none()),
    });
    let clash = |[&(address, at, own), &(_, other, theirs)]: [&(_, usize, Option<&Endpoint>); 2]| {
        let what = if theirs.is_some() { "the endpoint" } else { "a host's address" };
        let message = format!("{address} is also {what} of {}", quoted(&fleet[other].name));
        let hint = "Give each cluster its own address. If the two are on separate networks, lower this rule in `policy.severity`.";
        Some((at, RULE.finding("cluster.endpoint.address", message, hint).span(own?.span)))
    };
    clashing.into_iter().filter_map(clash).collect()
}
