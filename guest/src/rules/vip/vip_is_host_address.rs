use std::net::IpAddr;

use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::{Cluster, Entry};

pub static RULE: Rule = Rule {
    code: "vip-is-host-address",
    severity: RuleSeverity::ErrorOrWarning,
    finds: "An endpoint address that is a host's own. For a balancer outside the cluster, this is a warning.",
    breaks: "When the VIP moves, two machines answer for it, and taking the balancer down cuts the host off. With \
        an external balancer, it means that all clients use that one host.",
    example: Example::breaking(KUBE_VIP, &[("192.0.2.10}", "192.0.2.11}")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    cluster.endpoint.addresses().for_each(|(address, path)| check_one(cluster, address, path, findings));
}

fn check_one(cluster: &Cluster, address: IpAddr, path: &str, findings: &mut Findings) {
    let Some(host) = cluster.hosts.iter().find(|host| host.owns(address)) else { return };
    let finding = |message, hint| RULE.finding(path, message, hint).host(host.name);
    match cluster.balancer.entry() {
        Entry::Vip => findings.add(finding(
            format!("the VIP {address} is the address of {}", host.name),
            "Choose an address that no machine has.",
        )),
        Entry::External if host.is_node() => {
            let message = format!(
                "the endpoint {address} is the address of {}, so the API is gone whenever that host is",
                host.name
            );
            findings.add(
                finding(message, "Give your balancer's address, or let fairlead set one up.")
                    .severity(Severity::Warning),
            );
        }
        _ => {}
    }
}
