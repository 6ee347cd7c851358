use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "vip-in-cluster-subnet",
    severity: RuleSeverity::Error,
    finds: "An endpoint address inside the pod or Service range.",
    breaks: "The network plugin or kube-proxy captures traffic to it.",
    example: Example::both(
        KUBE_VIP,
        &[("  interface", "  podSubnets: [192.0.0.0/16]\n  interface")],
        &[("  interface", "  podSubnets: [10.244.0.0/16]\n  interface")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (address, path) in cluster.endpoint.addresses().filter(|_| cluster.balancer.entry() != Entry::LocalProxy) {
        for (what, subnets) in [("pod", &cluster.stated.pod_subnets), ("Service", &cluster.stated.service_subnets)] {
            if let Some(subnet) = subnets.iter().flatten().find(|subnet| subnet.0.contains(&address)) {
                let message = format!("the endpoint's address {address} is inside the {what} range {subnet}");
                findings.add(RULE.finding(
                    path,
                    message,
                    "Move the address or the range, so that they do not overlap.",
                ));
            }
        }
    }
}
