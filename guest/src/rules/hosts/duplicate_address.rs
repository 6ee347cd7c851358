use std::net::IpAddr;

use crate::findings::{Findings, Severity};
use crate::model::{Cluster, Host};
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
    let mut claims: Vec<(IpAddr, usize, &Host)> = Vec::with_capacity(cluster.hosts.len());
    for host in cluster.present() {
        let start = claims.len();
        for address in host.addresses() {
            // Most repeats are the host's main address. The rest go below.
            if claims.get(start).is_none_or(|(first, ..)| *first != address.ip) {
                claims.push((address.ip, host.index, host));
            }
        }
    }
    claims.sort_unstable_by_key(|&(ip, index, _)| (ip, index));
    claims.dedup_by_key(|&mut (ip, index, _)| (ip, index));
    for same in claims.chunk_by(|left, right| left.0 == right.0) {
        let (ip, _, first) = same[0];
        for (.., host) in same[1..].iter().filter(|(.., host)| host.name != first.name) {
            let message = format!("{} and {} both have the address {ip}", first.name, host.name);
            findings
                .add(RULE.finding(host.path_of(ip), message, "Give each host an address of its own.").host(host.name));
        }
    }
}
