use crate::balancers::kube_vip::settings::KubeVip;
use crate::findings::examples::{Example, KUBE_VIP};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "invalid-lease",
    severity: RuleSeverity::Error,
    finds: "Lease times that do not fall from `duration` to `renewDeadline` to 1.2 times `retryPeriod`.",
    breaks: "client-go refuses to start the election, so nobody holds the VIP.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, lease: {renewDeadline: 20}}")],
        &[("{type: kube-vip}", "{type: kube-vip, lease: {duration: 30, renewDeadline: 20}}")],
    ),
};

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(lease) = cluster.settings::<KubeVip>().map(|settings| settings.lease(cluster)) else { return };
    if !lease.is_valid() {
        let message = format!(
            "a lease of {} seconds cannot have a renew deadline of {} and a retry period of {}",
            lease.duration, lease.renew_deadline, lease.retry_period
        );
        let hint = "Make `duration` more than `renewDeadline`, and that more than 1.2 times `retryPeriod`. The defaults are 15, 10 and 1.";
        findings.add(RULE.finding("cluster.balancer.lease", message, hint));
    }
}
