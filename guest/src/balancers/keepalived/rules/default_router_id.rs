use crate::balancers::keepalived::settings::{COMMON_ROUTER_ID, Keepalived};
use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "default-router-id",
    severity: RuleSeverity::Warning,
    finds: "keepalived with the virtual router id 51.",
    breaks: "That is the id of most guides. Two clusters with one id on a segment fight over each other's \
        election.",
    example: Example::breaking(KEEPALIVED, &[("routerId: 77", "routerId: 51")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster
        .settings::<Keepalived>()
        .is_some_and(|settings| settings.router_id.is_some_and(|id| id.0 == COMMON_ROUTER_ID))
    {
        let message = format!("the virtual router id is {COMMON_ROUTER_ID}, which a neighbour may well use too");
        findings.add(RULE.finding(
            "cluster.balancer.routerId",
            message,
            "For a new cluster, remove `routerId` or choose one that is unique on the segment. A running one may keep it.",
        ));
    }
}
