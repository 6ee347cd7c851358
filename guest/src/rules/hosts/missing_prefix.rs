use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, HOSTED};
use crate::values::HostAddress;

pub static RULE: Rule = Rule {
    code: "missing-prefix",
    severity: Severity::Warning,
    finds: "A backend's static address in network data with no mask or prefix length.",
    breaks: "cloud-init silently takes /24 or /64, and netplan refuses the file.",
    example: Example::breaking(HOSTED, &[(", netmask: 255.255.255.0", "")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    for (host, _) in super::addressed(cluster).filter(|(host, _)| host.network.is_some()) {
        if let Some(HostAddress { ip, prefix: None }) = host.address {
            let message = format!("the network data of {} gives {ip} no mask or prefix length", host.name);
            let hint =
                format!("Write it with its subnet's length, as in `{ip}/{}`.", if ip.is_ipv4() { 24 } else { 64 });
            findings.add(RULE.finding(host.path("networkData"), message, hint).host(host.name));
        }
    }
}
