use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "short-lease",
    severity: RuleSeverity::Warning,
    finds: "A kube-vip lease of less than 15 seconds. In an audit, its old default of 5 is a note.",
    breaks: "The holder drops the VIP whenever etcd is slow for a moment, which cuts every connection.",
    example: Example::breaking(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, lease: {duration: 5, renewDeadline: 3, retryPeriod: 1}}")],
    ),
};

pub const SHORTEST: u32 = 15;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    if let Some(lease) =
        cluster.settings::<KubeVip>().map(|settings| settings.lease()).filter(|lease| lease.duration < SHORTEST)
    {
        let message = format!(
            "with a lease of {} seconds, the VIP drops whenever etcd stalls for {}",
            lease.duration, lease.renew_deadline
        );
        findings.add(RULE.finding(
            "cluster.balancer.lease",
            message,
            "Use the default of 15, unless etcd is on fast disks.",
        ));
    }
}
