use std::net::IpAddr;

use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Host};
use crate::ordering::Arrange;
use crate::rules::Rule;
use crate::rules::examples::{Example, HAPROXY};

pub static RULE: Rule = Rule {
    code: "duplicate-address",
    severity: Severity::Error,
    finds: "Two hosts with one address.",
    breaks: "Two backends are really one machine, or two machines fight over the address.",
    example: Example::breaking(HAPROXY, &[("192.0.2.13", "192.0.2.12")]),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let mut claims: Vec<(IpAddr, &Host)> = Vec::with_capacity(cluster.hosts.len());
    for host in cluster.present() {
        claims.extend(host.ip().map(|ip| (ip, host)));
        if host.network.is_some() || host.stated.address6.is_some() {
            claims.extend(host.addresses().map(|address| (address.ip, host)).filter(|(ip, _)| Some(*ip) != host.ip()));
        }
    }
    let rank = |(ip, _): &(IpAddr, &Host)| match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits().max(u32::MAX.into()),
    };
    claims.arrange_by_rank(rank, |left, right| left.0.cmp(&right.0).then(left.1.index.cmp(&right.1.index)));
    claims.dedup_by_key(|&mut (ip, host)| (ip, host.index));
    for same in claims.chunk_by(|left, right| left.0 == right.0) {
        let (ip, first) = same[0];
        for (.., host) in same[1..].iter().filter(|(.., host)| host.name != first.name) {
            let message = format!("{} and {} both have the address {ip}", first.name, host.name);
            findings
                .add(RULE.finding(host.path_of(ip), message, "Give each host an address of its own.").host(host.name));
        }
    }
}
