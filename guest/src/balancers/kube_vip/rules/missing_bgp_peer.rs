use crate::findings::examples::{BGP, Example};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "missing-bgp-peer",
    severity: RuleSeverity::Error,
    finds: "kube-vip in BGP mode with no peer.",
    breaks: "Nothing learns the route to the VIP.",
    example: Example::breaking(BGP, &[(", peers: [{address: 192.0.2.1, as: 65000}]", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::bgp(cluster)
        .is_some_and(|settings| settings.peers().is_empty() && settings.variable("bgp_peers").is_none())
    {
        let hint = "Add your router, as in `bgp: {as: 65001, peers: [{address: 192.0.2.1, as: 65000}]}` under `cluster.balancer`.";
        findings.add(RULE.finding("cluster.balancer.bgp.peers", "BGP mode has no router to announce the VIP to", hint));
    }
}
