use crate::balancers::hosted::settings::ServiceType;
use crate::findings::examples::{Example, HOSTED};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;

pub static RULE: Rule = Rule {
    code: "replaced-service",
    severity: RuleSeverity::Error,
    finds: "A change of a hosted balancer's `serviceType`, or of the address that its Service has.",
    breaks: "The old way in would close before the new one is known to work, and Kubernetes refuses to change a \
        cluster IP.",
    example: Example::both(
        HOSTED,
        &[("type: hosted", "type: hosted, serviceType: LoadBalancer")],
        &[("type: hosted", "type: hosted, workload: Deployment")],
    )
    .in_op("diff"),
};

pub fn compare(old: &Cluster, new: &Cluster, findings: &mut Findings) {
    let Some((before, after)) = super::settings(old).zip(super::settings(new)) else { return };
    if (old.name, before.namespace()) != (new.name, after.namespace()) {
        return;
    }
    let (was, is) = (before.service_type(), after.service_type());
    let moves = old.endpoint.address.zip(new.endpoint.address).is_some_and(|(old, new)| old != new);
    let (path, message) = if was != is {
        ("cluster.balancer.serviceType", format!("the Service cannot change from {was} to {is} while it is in use"))
    } else if moves && is != ServiceType::NodePort {
        (new.endpoint.address_path, "the Service cannot change its address while it is in use".into())
    } else {
        return;
    };
    let hint =
        "Change `cluster.name` or `namespace` too. Then the plan makes a new balancer, and moves the clients to it.";
    findings.add(RULE.finding(path, message, hint));
}
