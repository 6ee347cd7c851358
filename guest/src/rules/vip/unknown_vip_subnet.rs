use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, names_of};
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "unknown-vip-subnet",
    severity: RuleSeverity::Warning,
    finds: "A VIP for ARP or VRRP, and hosts whose subnet in its family is not known.",
    breaks: "fairlead cannot tell whether the VIP would be reachable on those hosts.",
    example: Example::breaking(KUBE_VIP, &[("192.0.2.13/24", "192.0.2.13")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for (vip, path) in super::vips_in_subnet(cluster) {
        let unknown =
            names_of(cluster.placement().filter(|host| host.address.is_some() && super::subnets(host, vip).is_none()));
        if !unknown.is_empty() {
            let message = format!("the VIP {vip} was not checked against the subnet of {}", names(unknown.iter()));
            let example = if vip.is_ipv4() { "address=192.0.2.11/24" } else { "address6=2001:db8::11/64" };
            let hint = format!(
                "Give each of these hosts its address with a prefix length, or its `networkData`. To try that, add \
                `--set 'hosts[{}].{example}'`.",
                unknown[0]
            );
            findings.add(RULE.finding(path, message, hint).hosts(unknown.iter()));
        }
    }
}
