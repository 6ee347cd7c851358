use super::examples::{HOSTED, breaking};
use super::sharing::pairs;
use crate::findings::{Rule, RuleSeverity};
use crate::fleet::holdings::{Clash, Holdings};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "shared-name",
    severity: RuleSeverity::LowerableError,
    finds: "Two clusters whose balancers have one name at a provider, or one name and namespace in a management \
        cluster.",
    breaks: "Each cluster's plan takes the other's balancer for its own, and points it at its own servers.",
    example: breaking(HOSTED, &[("tenant-b", "tenant-a")]),
};

pub fn check(fleet: &[Holdings]) -> Vec<Clash> {
    let named = fleet.iter().enumerate().filter_map(|(at, cluster)| Some((at, cluster.outside_name.as_ref()?)));
    let mut uses: Vec<_> = named.map(|(at, (name, span))| (name, at, *span)).collect();
    let mut clashes = Vec::new();
    for [(name, at, span), (_, other, _)] in pairs(&mut uses, |_, _| true) {
        let message = format!("{} also has {name}", quoted(&fleet[*other].name));
        let hint = "Give each its own name. If the two are in separate accounts or management clusters, lower this rule in `policy.severity`.";
        clashes.push((*at, RULE.finding("cluster.balancer", message, hint).span(*span)));
    }
    clashes
}
