use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::Cluster;
use crate::model::network::Format;
use crate::values::HostAddress;

pub static RULE: Rule = Rule {
    code: "missing-prefix",
    severity: RuleSeverity::LowerableError,
    finds: "A backend's static address in network data with no mask or prefix length. Outside netplan's format, \
        this is a warning.",
    breaks: "netplan refuses the file, so the host has no network. cloud-init silently takes /24 or /64.",
    example: Example::both(
        HAPROXY,
        &[("address: 192.0.2.11/24", "networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.11]}}}")],
        &[("address: 192.0.2.11/24", "networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.11/24]}}}")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.addressed().filter(|host| host.network.is_some()) {
        if let Some(HostAddress { ip, prefix: None }) = host.address {
            let message = format!("the network data of {} gives {ip} no mask or prefix length", host.name);
            let hint =
                format!("Write it with its subnet's length, as in `{ip}/{}`.", if ip.is_ipv4() { 24 } else { 64 });
            let is_netplan = host.network.as_ref().is_some_and(|network| network.format == Format::Netplan);
            let finding = RULE.finding(host.path("networkData"), message, hint).host(host.name);
            findings.add(if is_netplan { finding } else { finding.severity(Severity::Warning) });
        }
    }
}
