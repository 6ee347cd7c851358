use crate::findings::{Findings, Severity};
use crate::model::Cluster;
use crate::rules::Rule;
use crate::rules::examples::{Example, KUBE_VIP};

pub static RULE: Rule = Rule {
    code: "invalid-lease",
    severity: Severity::Error,
    finds: "Lease times that do not fall from `duration` to `renewDeadline` to 1.2 times `retryPeriod`.",
    breaks: "client-go refuses to start the election, so nobody holds the VIP.",
    example: Example::both(
        KUBE_VIP,
        &[("{type: kube-vip}", "{type: kube-vip, lease: {renewDeadline: 20}}")],
        &[("{type: kube-vip}", "{type: kube-vip, lease: {duration: 30, renewDeadline: 20}}")],
    ),
    check: Some(check),
};

fn check(cluster: &Cluster, findings: &mut Findings) {
    let Some(lease) = super::kube_vip(cluster).map(|settings| settings.lease()) else { return };
    if lease.duration <= lease.renew_deadline || lease.renew_deadline * 10 <= lease.retry_period * 12 {
        let message = format!(
            "a lease of {} seconds cannot have a renew deadline of {} and a retry period of {}",
            lease.duration, lease.renew_deadline, lease.retry_period
        );
        let hint = "Make `duration` more than `renewDeadline`, and that more than 1.2 times `retryPeriod`. The defaults are 15, 10 and 1.";
        findings.add(RULE.finding("cluster.balancer.lease", message, hint));
    }
}
