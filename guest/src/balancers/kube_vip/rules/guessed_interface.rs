use crate::balancers::kube_vip::settings::{Announcement, KubeVip};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::{Cluster, names_of};
use crate::words::names;

pub static RULE: Rule = Rule {
    code: "guessed-interface",
    severity: RuleSeverity::Warning,
    finds: "kube-vip in ARP mode on hosts whose interface is not known.",
    breaks: "kube-vip takes the interface of the default route, which is the wrong one on many hosts that have \
        several.",
    example: Example::breaking(KUBE_VIP, &[("  interface: eth0\n", "")]),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(settings) = cluster.settings::<KubeVip>().filter(|settings| settings.mode() == Announcement::Arp) else {
        return;
    };
    let unknown = names_of(cluster.placement().filter(|host| host.address.is_some() && host.device().is_none()));
    if let Some(first) =
        unknown.first().and_then(|name| cluster.host(name)).filter(|_| settings.variable("vip_interface").is_none())
    {
        let message =
            format!("kube-vip will put the VIP on the default route's interface on {}", names(unknown.iter()));
        findings.add(RULE.finding("cluster.interface", message, first.how_to_name_device()).hosts(unknown.iter()));
    }
}
