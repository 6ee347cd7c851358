use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};
use crate::syntax::Span;
use crate::values::{HostAddress, usability};
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "unusable-address",
    severity: RuleSeverity::Error,
    finds: "A backend's or the endpoint's address that others cannot connect to: loopback, unspecified, \
        multicast, link-local, the end of its subnet, or not an address at all.",
    breaks: "With a loopback backend, a proxy dials itself. With the others, connections go nowhere.",
    example: Example::breaking(HAPROXY, &[("192.0.2.13/24", "127.0.0.1")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    const HINT: &str = "Give the address at which the other hosts reach it.";
    for host in cluster.addressed() {
        let mut report = |path, text: String, what: &str, span| {
            findings.add(
                RULE.finding(path, format!("{} of {} is {what}", text, host.name), HINT).host(host.name).span(span),
            );
        };
        let mut used: Vec<_> = host.address.into_iter().collect();
        used.extend(host.stated.address6.filter(|second| Some(second.ip) != host.ip()));
        for address in used {
            if let Err(what) = usability(address) {
                report(host.path_of(address.ip), format!("the address {address}"), what, Span::NONE);
            }
        }
        for assigned in host.link().iter().flat_map(|link| &link.statics) {
            if let Err(text) = &assigned.address {
                report(
                    host.path("networkData"),
                    format!("the static assignment {}", quoted(text)),
                    "not an address with a valid mask",
                    assigned.span,
                );
            }
        }
    }
    // Somebody else's balancer may well be on loopback.
    let may_be_loopback =
        matches!(cluster.balancer.entry(), Entry::External | Entry::LocalProxy) && !cluster.has_proxy_beside;
    for (ip, path) in cluster.endpoint.addresses().filter(|(ip, _)| !(ip.is_loopback() && may_be_loopback)) {
        if let Err(what) = usability(HostAddress { ip, prefix: None }) {
            findings.add(RULE.finding(path, format!("the endpoint's address {ip} is {what}"), HINT));
        }
    }
}
