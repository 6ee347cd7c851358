use super::USER_DATA;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use std::net::IpAddr;

pub static RULE: Rule = Rule {
    code: "public-network-range",
    severity: RuleSeverity::Warning,
    finds: "A private network outside the ranges that are set aside for private use.",
    breaks: "The hosts cannot reach the internet's real owners of those addresses. kubespray's default for Exoscale, 172.0.10.0/24, is such a range.",
    example: Example::breaking(USER_DATA, &[("172.16.10.0", "172.0.10.0")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(subnet) = cluster.stated.cloud_init.as_ref().and_then(|settings| settings.private_network) else { return };
    let is_private = |ip| match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    };
    if !is_private(subnet.0.network()) || !is_private(subnet.0.broadcast()) {
        let hint = "Use a part of 10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16 or fd00::/8.";
        findings.add(RULE.finding(
            "cluster.cloudInit.privateNetwork",
            format!("{subnet} is not private address space"),
            hint,
        ));
    }
}
