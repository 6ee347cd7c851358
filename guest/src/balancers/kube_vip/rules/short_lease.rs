use crate::balancers::kube_vip::settings::{KubeVip, LeaseSeconds};
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "short-lease",
    severity: RuleSeverity::Warning,
    finds: "A kube-vip lease of less than 15 seconds or, with `localProxy`, a `renewDeadline` of less than 4. In an \
        audit, a lease of 5, its old default, is a note.",
    breaks: "The holder drops the VIP whenever etcd is slow for a moment, which cuts every connection.",
    example: Example::breaking(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, lease: {duration: 5, renewDeadline: 3, retryPeriod: 1}}")],
    ),
};

pub const SHORTEST: u32 = 15;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let is_short = |lease: &LeaseSeconds| match cluster.has_proxy_beside {
        true => lease.renew_deadline < LeaseSeconds::SHORT.renew_deadline,
        false => lease.duration < SHORTEST,
    };
    if let Some(lease) = cluster.settings::<KubeVip>().map(|settings| settings.lease(cluster)).filter(is_short) {
        let message = format!(
            "with a lease of {} seconds, the VIP drops whenever etcd stalls for {}",
            lease.duration, lease.renew_deadline
        );
        findings.add(RULE.finding(
            "cluster.balancer.lease",
            message,
            "Leave `lease` to its defaults, unless etcd is on fast disks.",
        ));
    }
}
