use std::collections::HashSet;

use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, VipProtocol};
use crate::spelling::spelled_with;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "invalid-interface",
    severity: RuleSeverity::Error,
    finds: "A VIP's interface with a name that Linux does not allow, or keepalived with no interface.",
    breaks: "kube-vip and keepalived exit when they cannot find the link. A name has 1 to 15 bytes, with no \
        spaces, slashes or colons.",
    example: Example::breaking(KUBE_VIP, &[("eth0", "management-network")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if super::vip_on_link(cluster).is_none() {
        return;
    }
    let needs_name = matches!(cluster.balancer.vip_protocol(), Some(VipProtocol::Vrrp { .. }));
    let mut reported = HashSet::new();
    for host in cluster
        .placement()
        .filter(|host| host.address.is_some() && host.link().is_none_or(|link| link.obstacle.is_none()))
    {
        let path = if host.stated.interface.is_some() { host.path("interface") } else { "cluster.interface".into() };
        let (message, hint) = match host.device() {
            Some(name) if !spelled_with(name, "-_.", 15) => (
                format!("{} cannot be the name of an interface", quoted(name)),
                "Give the name that `ip link` shows: up to 15 letters, digits and `-_.`.".into(),
            ),
            None if needs_name => (
                format!("keepalived needs the name of the VIP's interface on {}", host.name),
                host.how_to_name_device(),
            ),
            _ => continue,
        };
        if reported.insert(path.clone()) {
            findings.add(RULE.finding(path, message, hint).host(host.name));
        }
    }
}
