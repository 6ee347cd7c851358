use super::examples::{KEEPALIVED, breaking};
use super::sharing::pairs;
use crate::findings::{Rule, RuleSeverity};
use crate::fleet::holdings::{Clash, Holdings};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "host-in-two-clusters",
    severity: RuleSeverity::LowerableError,
    finds: "An address that is a host of two clusters. Names are not compared, since many clusters have a `cp-1`.",
    breaks: "One cluster's requests reach the other's API server, and each one's plan overwrites the other's files.",
    example: breaking(KEEPALIVED, &[("192.0.2.21", "192.0.2.11")]),
};

pub fn check(fleet: &[Holdings]) -> Vec<Clash> {
    let mut uses = Vec::new();
    for (at, cluster) in fleet.iter().enumerate() {
        uses.extend(cluster.hosts.iter().map(|(address, span)| (*address, at, *span)));
    }
    let mut clashes = Vec::new();
    for [(address, at, span), (_, other, _)] in pairs(&mut uses, |_, _| true) {
        let message = format!("{address} is also a host of {}", quoted(&fleet[*other].name));
        let hint = "Take it out of one, or correct its address. If the two are on separate networks, lower this rule in `policy.severity`.";
        clashes.push((*at, RULE.finding("hosts", message, hint).span(*span)));
    }
    clashes
}
