use std::net::IpAddr;

use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Host};
use crate::order::Order;

pub static RULE: Rule = Rule {
    code: "duplicate-address",
    severity: RuleSeverity::Error,
    finds: "Two hosts with one address.",
    breaks: "Two backends are really one machine, or two machines fight over the address.",
    example: Example::breaking(HAPROXY, &[("192.0.2.13", "192.0.2.12")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let mut claims: Vec<(IpAddr, &Host)> = Vec::with_capacity(cluster.hosts.len());
    for host in cluster.present() {
        claims.extend(host.ip().map(|ip| (ip, host)));
        if host.network.is_some() || host.stated.address6.is_some() {
            claims.extend(host.addresses().map(|address| (address.ip, host)).filter(|(ip, _)| Some(*ip) != host.ip()));
        }
    }
    // Nearly always there is no duplicate, and sorting plain numbers shows that much faster.
    let number = |(ip, _): &(IpAddr, &Host)| match ip {
        IpAddr::V4(ip) => ip.to_bits().into(),
        IpAddr::V6(ip) => ip.to_bits() as u64,
    };
    let mut numbers: Vec<u64> = claims.iter().map(number).collect();
    #[expect(clippy::disallowed_methods, reason = "it sorts all hosts")]
    numbers.sort_unstable();
    if numbers.windows(2).all(|pair| pair[0] != pair[1]) {
        return;
    }
    claims.order_by_key(|&(ip, host)| (ip, host.index));
    claims.dedup_by_key(|&mut (ip, host)| (ip, host.index));
    for same in claims.chunk_by(|left, right| left.0 == right.0) {
        let (ip, first) = same[0];
        for (.., host) in same[1..].iter().filter(|(.., host)| host.name != first.name) {
            let message = format!("{} and {} both have the address {ip}", first.name, host.name);
            findings.add(
                RULE.finding(host.path_of(ip), message, "Give each host an address of its own.")
                    .hosts([host.name, first.name]),
            );
        }
    }
}
