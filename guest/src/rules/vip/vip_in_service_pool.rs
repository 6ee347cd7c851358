use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "vip-in-service-pool",
    severity: RuleSeverity::LowerableError,
    finds: "A VIP among the addresses that MetalLB or the like hands out.",
    breaks: "Sooner or later a Service gets the VIP. Then two programs answer for it, and kube-proxy takes its traffic.",
    example: Example::both(
        KUBE_VIP,
        &[("  interface", "  servicePools: [192.0.2.2-192.0.2.10]\n  interface")],
        &[("  interface", "  servicePools: [192.0.2.2-192.0.2.9]\n  interface")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (at, pool) in cluster.stated.service_pools.iter().flatten().enumerate() {
        for (vip, _) in cluster.vips().filter(|(vip, _)| pool.contains(*vip)) {
            let message = format!("the VIP {vip} is in the pool {pool}, so a Service may be given it");
            findings.add(RULE.finding(format!("cluster.servicePools[{at}]"), message, "Take the VIP out of the pool."));
        }
    }
}
