use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::words::{names, quoted};

pub static RULE: Rule = Rule {
    code: "address-mismatch",
    severity: RuleSeverity::Error,
    finds: "An `address` that the host's network data does not assign to the load-balanced interface, or an \
        `address6` of the wrong family.",
    breaks: "One of the two is out of date, and the balancer could dial a machine that is not there.",
    example: Example::both(
        HOSTED,
        &[("    networkData", "    address: 192.0.2.99\n    networkData")],
        &[("    networkData", "    address: 192.0.2.11\n    networkData")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for host in cluster.present() {
        if let Some(second) = host.stated.address6.filter(|second| second.ip.is_ipv4()) {
            let message = format!("`address6` of {} is {}, which is not an IPv6 address", host.name, second.ip);
            findings.add(
                RULE.finding(host.path("address6"), message, "Put the IPv4 address in `address`.").host(host.name),
            );
        }
        let Some((network, link)) = host.network.as_ref().zip(host.link()).filter(|_| host.address.is_some()) else {
            continue;
        };
        let assigned = || network.addresses_beside(link).map(|address| address.ip);
        for (field, stated) in [("address", host.stated.address), ("address6", host.stated.address6)] {
            let is_in_use = |ip| Some(ip) == host.ip() || assigned().any(|assigned| assigned == ip);
            if let Some(stated) = stated.filter(|stated| !is_in_use(stated.ip)) {
                let message = format!(
                    "`{field}` of {} is {}, but {} has {}",
                    host.name,
                    stated.ip,
                    quoted(link.name()),
                    names(assigned())
                );
                let hint = format!("Correct or remove `{field}`, or set `interface` to the one that has it.");
                findings.add(RULE.finding(host.path(field), message, hint).host(host.name));
            }
        }
    }
}
