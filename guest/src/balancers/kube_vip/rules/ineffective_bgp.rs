use crate::findings::examples::{BGP, Example};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "ineffective-bgp",
    severity: RuleSeverity::Warning,
    finds: "BGP whose only peers are the cluster's own hosts, or that has neither an election nor a health \
        check.",
    breaks: "In the first case no router learns the VIP. In the second, a host whose API server is dead goes on \
        attracting traffic.",
    example: Example::breaking(BGP, &[("mode: bgp", "mode: bgp\n    env: {vip_leaderelection: \"false\"}")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = super::bgp(cluster) else { return };
    let is_member = |ip| cluster.present().any(|host| host.is_pure_worker() && host.owns(ip));
    if !settings.peers().is_empty() && settings.peers().iter().all(|peer| peer.address.is_some_and(is_member)) {
        findings.add(RULE.finding(
            "cluster.balancer.bgp.peers",
            "every BGP peer is a node of this cluster",
            "Add the router that clients' traffic goes through.",
        ));
    }
    let is_checked = settings.is_at_least(1, 2)
        && settings.variable("control_plane_health_check_address").is_some_and(|url| !url.is_empty());
    if settings.enables("vip_leaderelection") == Some(false) && !is_checked {
        let hint = "Leave the election on, or with v1.2 or later set `control_plane_health_check_address` in `env`.";
        findings.add(RULE.finding(
            "cluster.balancer.env.vip_leaderelection",
            "a host whose API server is dead would go on announcing the VIP",
            hint,
        ));
    }
}
