use super::examples::{DESCRIBED, manifest};
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};

pub static RULE: Rule = Rule {
    code: "endpoint-mismatch",
    severity: RuleSeverity::Warning,
    finds: "A running balancer whose address or port is not the endpoint in the cluster's description.",
    breaks: "Clients that follow the description dial a place where nothing answers.",
    example: manifest(DESCRIBED, &[("bind :8443", "bind :7443")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let Some(cluster) = subject.cluster else { return };
    let stated_port = cluster.stated.endpoint.as_ref().and_then(|endpoint| endpoint.port);
    let is_served = |port| {
        subject
            .apis
            .iter()
            .flat_map(|api| &api.sockets)
            .any(|it| it.ports.is_none_or(|it| (it.first..=it.last).contains(&port)))
    };
    if let Some((port, api)) = stated_port.filter(|port| !is_served(*port)).zip(subject.apis.first()) {
        let message = format!("the cluster's endpoint has port {port}, on which this proxy does not listen");
        found.push(
            RULE.finding("", message, format!("Listen on port {port}, or correct the description.")).span(api.span()),
        );
    }
    let of_pods = subject.kube_vips().filter_map(|pod| pod.placed_vip());
    let vips: Vec<_> = subject.vips().iter().map(|vip| (vip.address.ip, vip.span)).chain(of_pods).collect();
    let address = cluster.endpoint.address.filter(|address| vips.iter().all(|(vip, _)| vip != address));
    if let Some((address, (vip, span))) = address.zip(vips.first()) {
        let message = format!("the cluster's endpoint is {address}, but this holds {vip}");
        found.push(RULE.finding("", message, format!("Write {address} here, or correct the description.")).span(*span));
    }
}
