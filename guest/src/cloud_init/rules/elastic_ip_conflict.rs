use super::USER_DATA;
use crate::findings::examples::Example;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::rules::hosts::unusable_address;
use crate::values::{HostAddress, usability};

pub static RULE: Rule = Rule {
    code: "elastic-ip-conflict",
    severity: RuleSeverity::Error,
    finds: "An elastic IP that is a host's address or the API's.",
    breaks: "Workers hold it on their loopback, so what they send to that host, or to the API, never leaves them.",
    example: Example::breaking(USER_DATA, &[("203.0.113.10", "203.0.113.9")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    const PATH: &str = "cluster.cloudInit.elasticIP";
    const HINT: &str = "Write the ingress address, the one that is attached to the workers.";
    let Some(ip) = cluster.stated.cloud_init.as_ref().and_then(|settings| settings.elastic_ip) else { return };
    if let Err(what) = usability(HostAddress { ip, prefix: None }) {
        findings.add(unusable_address::RULE.finding(PATH, format!("the elastic IP {ip} is {what}"), HINT));
    } else if cluster.balancer.address(cluster) == Some(ip) {
        findings.add(RULE.finding(PATH, format!("the elastic IP {ip} is the API's address"), HINT));
    } else if let Some(host) = cluster.present().find(|host| host.owns(ip)) {
        findings
            .add(RULE.finding(PATH, format!("the elastic IP {ip} is {}'s address", host.name), HINT).host(host.name));
    }
}
