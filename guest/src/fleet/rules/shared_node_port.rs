use super::examples::{HOSTED, breaking};
use super::sharing::pairs;
use crate::findings::{Rule, RuleSeverity};
use crate::fleet::holdings::{Clash, Holdings};
use crate::order::Order;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "shared-node-port",
    severity: RuleSeverity::LowerableError,
    finds: "Two hosted balancers with the same node port.",
    breaks: "A management cluster gives a node port to one Service only, and refuses the second.",
    example: breaking(HOSTED, &[("30002", "30001")]),
};

pub fn check(fleet: &[Holdings]) -> Vec<Clash> {
    let mut uses = Vec::new();
    for (at, cluster) in fleet.iter().enumerate() {
        uses.extend(cluster.node_ports.iter().map(|(ports, span)| ((), at, (*ports, *span))));
    }
    // Ranges that overlap are then next to each other, unless one spans very many others.
    uses.order_by_key(|(.., (ports, _))| ports.first);
    let mut clashes = Vec::new();
    for [(_, at, (own, span)), (_, other, (theirs, _))] in
        pairs(&mut uses, |(a, _), (b, _)| a.first <= b.last && b.first <= a.last)
    {
        let message = format!("{} also has node port {}", quoted(&fleet[*other].name), own.first.max(theirs.first));
        let hint =
            "Give each its own. If the two are in separate management clusters, lower this rule in `policy.severity`.";
        clashes.push((*at, RULE.finding("cluster.balancer", message, hint).span(*span)));
    }
    clashes
}
