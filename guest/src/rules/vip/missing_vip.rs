use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "missing-vip",
    severity: RuleSeverity::Error,
    finds: "kube-vip or keepalived with no address to hold.",
    breaks: "Some installers fall back on the first control-plane host's own address, which then moves to another \
        machine.",
    example: Example::breaking(KUBE_VIP, &[("{address: 192.0.2.10}", "{domain: api.example.org}")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if cluster.balancer.entry() == Entry::Vip && cluster.endpoint.address.is_none() {
        let hint = "Set `cluster.endpoint.address` to an address that no machine has and no DHCP server gives out.";
        findings.add(RULE.finding(
            "cluster.endpoint.address",
            "this balancer needs a virtual address, and none is given",
            hint,
        ));
    }
}
