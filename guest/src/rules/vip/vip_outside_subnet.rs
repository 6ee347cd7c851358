use std::net::IpAddr;

use ipnet::IpNet;

use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::{Cluster, Host};
use crate::values::{HostAddress, usability};
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "vip-outside-subnet",
    severity: RuleSeverity::ErrorOrWarning,
    finds: "A VIP for ARP or VRRP that is not a host address in the subnet of every host that may hold it. \
        If no prefix is known, and the hosts share a /24 that the VIP is not in, this is a warning.",
    breaks: "Nothing routes to it on that host's segment, so the API vanishes when the VIP moves there.",
    example: Example::breaking(KUBE_VIP, &[("192.0.2.13/24", "198.51.100.13/24")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    super::vips_in_subnet(cluster).for_each(|(vip, path)| check_one(cluster, vip, path, findings));
}

fn check_one(cluster: &Cluster, vip: IpAddr, path: &str, findings: &mut Findings) {
    let mut outside = Vec::new();
    for host in cluster.placement() {
        let Some(subnets) = super::subnets(host, vip) else { continue };
        match subnets.iter().find(|subnet| subnet.contains(&vip)) {
            None => outside.push((host, subnets)),
            Some(subnet) => {
                if let Err(what) = usability(HostAddress { ip: vip, prefix: Some(subnet.prefix_len()) }) {
                    return findings.add(RULE.finding(
                        path,
                        format!("in {subnet}, the VIP {vip} is {what}"),
                        "Choose a free host address in that subnet.",
                    ));
                }
            }
        }
    }
    if !outside.is_empty() {
        let hosts = names(outside.iter().map(|(host, subnets)| format!("{} ({})", host.name, names(subnets))));
        let hint = "Choose a free address in a subnet that all of them share, or use kube-vip with `mode: bgp`. If the \
            network routes it to its holder, set `cluster.endpoint.floating: true`.";
        findings.add(
            RULE.finding(path, format!("the VIP {vip} is outside the subnet of {hosts}"), hint)
                .hosts(outside.iter().map(|(host, _)| host.name)),
        );
    } else if let Some(subnet) = likely_subnet(cluster, vip).filter(|subnet| !subnet.contains(&vip)) {
        let message =
            format!("the VIP {vip} is outside {subnet}, which is likely the subnet of the hosts that may hold it");
        let hint = "Choose a free address near the hosts' own. If their subnet is wider, give their prefix lengths.";
        findings.add(RULE.finding(path, message, hint).severity(Severity::Warning));
    }
}

/// The /24 that all the holders are in, if none has a prefix. A sample's VIP is often left in place.
fn likely_subnet(cluster: &Cluster, vip: IpAddr) -> Option<IpNet> {
    let own =
        |host| IpNet::new(Host::ip_in_family_of(host, vip)?, 24).ok().filter(|_| super::subnets(host, vip).is_none());
    let first = own(cluster.placement().next().filter(|_| vip.is_ipv4())?)?.trunc();
    cluster.placement().all(|host| own(host).is_some_and(|subnet| subnet.trunc() == first)).then_some(first)
}
