use crate::document::Platform;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity, Severity};
use crate::model::{Cluster, Host, VipProtocol};

pub static RULE: Rule = Rule {
    code: "immovable-vip",
    severity: RuleSeverity::Error,
    finds: "A VIP for ARP or VRRP on a cloud's network, unless it is `floating`; or multicast VRRP where multicast \
        does not arrive. It is a warning for unicast VRRP, whose `notify` script may move the address.",
    breaks: "A cloud delivers an address to the machine that its API names, whoever announces it. Without multicast, \
        every keepalived takes itself for the holder.",
    example: Example::both(
        KUBE_VIP,
        &[("  initHost", "  cloudInit: {platform: openstack}\n  initHost")],
        &[
            ("  initHost", "  cloudInit: {platform: openstack}\n  initHost"),
            ("192.0.2.10}", "192.0.2.10, floating: true}"),
        ],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(vip) = super::vip_on_link(cluster) else { return };
    let platform = cluster.stated.cloud_init.as_ref().and_then(|settings| settings.platform);
    let cloud = platform.filter(|platform| *platform != Platform::Generic);
    let is_unicast = match cluster.balancer.vip_protocol() {
        Some(VipProtocol::Vrrp { is_unicast }) => Some(is_unicast),
        _ => None,
    };
    if let Some(cloud) = cloud.filter(|_| !cluster.endpoint.is_floating) {
        let message =
            format!("on {cloud}, traffic for {vip} does not reach a host just because that host claims the address");
        let hint = "Use the cloud's own balancer, or `haproxy`. If you have made the address follow its holder, set \
            `cluster.endpoint.floating: true`.";
        let severity = if is_unicast == Some(true) { Severity::Warning } else { Severity::Error };
        return findings.add(RULE.finding("cluster.endpoint.address", message, hint).severity(severity));
    }
    // Where the VIP must be in their subnet, `vip-outside-subnet` says that they share none.
    let is_apart = |host: &Host| {
        let others = || cluster.placement().filter_map(|other| other.ip_in_family_of(vip));
        let holds_all = |subnet: &ipnet::IpNet| others().all(|other| subnet.contains(&other));
        cluster.endpoint.is_floating && super::subnets(host, vip).is_some_and(|subnets| !subnets.iter().any(holds_all))
    };
    let drops_multicast = matches!(cloud, Some(Platform::Ec2 | Platform::DigitalOcean));
    if is_unicast == Some(false) && (drops_multicast || cluster.placement().any(is_apart)) {
        let message = "the hosts would not hear each other's multicast advertisements";
        findings.add(RULE.finding("cluster.balancer.unicast", message, "Set `unicast: true`."));
    }
}
