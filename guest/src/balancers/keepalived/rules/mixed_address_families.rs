use crate::balancers::keepalived::settings::Keepalived;
use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "mixed-address-families",
    severity: RuleSeverity::Error,
    finds: "keepalived in unicast mode on a host with no address in the VIP's family.",
    breaks: "One VRRP instance has one family, so that host could not take part in the election.",
    example: Example::both(
        KEEPALIVED,
        &[("routerId: 77", "routerId: 77, unicast: true"), ("192.0.2.13/24", "2001:db8::13/64")],
        &[("routerId: 77", "routerId: 77, unicast: true")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(vip) = cluster
        .vip()
        .filter(|_| cluster.settings::<Keepalived>().is_some_and(|settings| settings.unicast == Some(true)))
    else {
        return;
    };
    for host in cluster.placement().filter(|host| host.address.is_some() && host.ip_in_family_of(vip).is_none()) {
        let message = format!("{} has no address in the family of the VIP {vip}", host.name);
        findings.add(RULE.finding(host.path(""), message, "Give it one, in `address` or `address6`.").host(host.name));
    }
}
