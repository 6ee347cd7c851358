use crate::findings::examples::{Example, HAPROXY};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, Entry};
use crate::rules::hosts::single_point_of_failure;

pub static RULE: Rule = Rule {
    code: "unbound-address",
    severity: RuleSeverity::Error,
    finds: "An API server that is bound to one address, while the balancer needs it on another.",
    breaks: "The balancer would send clients to an address where nothing listens.",
    example: Example::both(
        HAPROXY,
        &[("192.0.2.11/24", "192.0.2.11/24, bindAddress: 198.51.100.11")],
        &[("192.0.2.11/24", "192.0.2.11/24, bindAddress: 192.0.2.11")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    const UNBIND: &str = "Let the API server listen on all addresses";
    for (host, bound) in cluster.control_planes().filter_map(|host| Some((host, host.bind_address()?))) {
        let (path, name) = (host.path("bindAddress"), host.name);
        let refuse = |needed: String, cure: &str| {
            RULE.finding(
                &path,
                format!("{name}'s API server listens only on {bound}, but {needed}"),
                format!("{UNBIND}{cure}."),
            )
        };
        let owner = || cluster.control_planes().find(|other| other.owns(bound));
        let has_bare_vip = cluster.balancer.entry() == Entry::Vip && cluster.balancer.tuning(cluster).is_none();
        let finding = if let Some(balancer) = cluster.balancer_type.filter(|_| has_bare_vip) {
            refuse(format!("{balancer} needs it on the VIP and on loopback"), ", or use `keepalived`")
        } else if !cluster.is_kubeadm() && cluster.balancer.entry() == Entry::LocalProxy {
            refuse(format!("{} keeps its port on loopback for itself", cluster.distribution), "")
        } else if host.ip().is_none_or(|ip| ip == bound) {
            continue;
        } else if let Some(owner) = owner().filter(|owner| owner.name != name) {
            let message = format!("{name}'s API server is to listen on {bound}, which only {}'s can", owner.name);
            single_point_of_failure::RULE.finding(&path, message, "Bind each API server to its own host's address.")
        } else {
            refuse("the balancer dials another address".into(), ", or make that one the host's address")
        };
        findings.add(finding.host(name).hosts(owner().map(|owner| owner.name)));
    }
}
