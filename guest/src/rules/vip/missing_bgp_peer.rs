use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{BGP, Example};

pub static RULE: Rule = Rule {
    code: "missing-bgp-peer",
    severity: Severity::Error,
    finds: "kube-vip in BGP mode with no peer.",
    breaks: "Nothing learns the route to the VIP.",
    example: Example::breaking(BGP, &[(", peers: [{address: 192.0.2.1, as: 65000}]", "")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::bgp(cluster)
        .is_some_and(|settings| settings.peers().is_empty() && settings.variable("bgp_peers").is_none())
    {
        let hint = "Add your router, as in `bgp: {as: 65001, peers: [{address: 192.0.2.1, as: 65000}]}` under `cluster.balancer`.";
        findings.add(RULE.finding("cluster.balancer.bgp.peers", "BGP mode has no router to announce the VIP to", hint));
    }
}
