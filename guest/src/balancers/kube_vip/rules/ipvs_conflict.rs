use crate::balancers::kube_vip::settings::{Announcement, KubeVip};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, KubeProxy};

pub static RULE: Rule = Rule {
    code: "ipvs-conflict",
    severity: RuleSeverity::Warning,
    finds: "kube-vip beside a kube-proxy in IPVS mode that lacks `strictARP`, or that does not exclude a VIP \
        with `lb_enable`; and BGP with the VIP on `lo` beside one that has `strictARP`.",
    breaks: "Without `strictARP`, every node answers ARP for addresses on kube-proxy's dummy link. Without the \
        exclusion, kube-proxy deletes kube-vip's virtual server. With `strictARP`, a VIP on `lo` is reported to be \
        unreachable (kube-vip's issue 1114).",
    example: Example::both(
        KUBE_VIP,
        &[("  interface", "  kubeProxy: ipvs\n  interface")],
        &[("  interface", "  kubeProxy: ipvs\n  ipvs: {strictARP: true}\n  interface")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let applies = cluster.vip().is_some() && cluster.kube_proxy == KubeProxy::Ipvs;
    let Some(settings) = cluster.settings::<KubeVip>().filter(|_| applies) else { return };
    let ipvs = cluster.stated.ipvs.clone().unwrap_or_default();
    if settings.mode() == Announcement::Arp && ipvs.strict_arp != Some(true) {
        let hint = "Set `ipvs.strictARP: true` in kube-proxy's configuration, and say so in `cluster.ipvs`.";
        findings.add(RULE.finding(
            "cluster.kubeProxy",
            "kube-proxy runs in IPVS mode without `strictARP`, which kube-vip's ARP mode needs",
            hint,
        ));
    }
    let is_on_loopback = settings.variable("vip_interface").is_none_or(|name| name == "lo");
    if settings.mode() == Announcement::Bgp && is_on_loopback && ipvs.strict_arp == Some(true) {
        findings.add(RULE.finding(
            "cluster.ipvs.strictARP",
            "with `strictARP`, a VIP that BGP announces from `lo` may be unreachable",
            "Turn `strictARP` off in kube-proxy, or set `cluster.balancer.env.vip_interface` to the hosts' uplink.",
        ));
    }
    let is_exposed =
        |(vip, _): &(std::net::IpAddr, _)| !ipvs.exclude_cidrs.iter().flatten().any(|subnet| subnet.0.contains(vip));
    if let Some((vip, _)) = cluster.vips().find(is_exposed).filter(|_| settings.enables("lb_enable") == Some(true)) {
        let hint = format!(
            "Add {} to `ipvs.excludeCIDRs` in kube-proxy's configuration, and say so in `cluster.ipvs`.",
            ipnet::IpNet::from(vip)
        );
        findings.add(RULE.finding(
            "cluster.balancer.env.lb_enable",
            "kube-proxy will delete the IPVS rules that `lb_enable` makes",
            hint,
        ));
    }
}
