use super::examples::{DESCRIBED, manifest};
use crate::audit::listener::Listener;
use crate::audit::subject::Subject;
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::Port;

pub static RULE: Rule = Rule {
    code: "endpoint-mismatch",
    severity: RuleSeverity::Warning,
    finds: "A running balancer whose address or port is not the endpoint in the cluster's description, or whose \
        haproxy lacks one of its `listeners` or its `metricsPort`.",
    breaks: "Clients that follow the description dial a place where nothing answers.",
    example: manifest(DESCRIBED, &[("bind :8443", "bind :7443")], &[]),
};

pub fn check(subject: &Subject, found: &mut Vec<Finding>) {
    let Some(cluster) = subject.cluster else { return };
    check_ports(subject, cluster, found);
    let of_pods: Vec<_> = subject.kube_vips().flat_map(|pod| pod.placed_vips()).collect();
    let of_instances = subject.instances.iter().chain(&subject.other_instances).flat_map(|instance| &instance.vips);
    let held: Vec<_> = of_instances.map(|vip| (vip.address.ip, vip.span)).chain(of_pods.clone()).collect();
    let first = subject.vips().first().map(|vip| (vip.address.ip, vip.span)).or(of_pods.into_iter().next());
    let Some((vip, span)) = first else { return };
    for (address, _) in cluster.endpoint.addresses().filter(|(address, _)| held.iter().all(|(vip, _)| vip != address)) {
        let message = format!("the cluster's endpoint is {address}, but this holds {vip}");
        found.push(RULE.finding("", message, format!("Write {address} here, or correct the description.")).span(span));
    }
}

fn check_ports(subject: &Subject, cluster: &Cluster, found: &mut Vec<Finding>) {
    let has = |listener: &Listener, port: Port| {
        listener.sockets.iter().any(|it| it.ports.is_none_or(|it| (it.first..=it.last).contains(&port)))
    };
    let is_beside = |api: &&Listener| cluster.has_proxy_beside && api.is_local();
    let (beside, shared): (Vec<_>, Vec<_>) = subject.apis.iter().partition(is_beside);
    let stated_port = cluster.stated.endpoint.as_ref().and_then(|endpoint| endpoint.port);
    let mut report = |api: &Listener, what: &str, port| {
        let message = format!("{what} has port {port}, on which this proxy does not listen");
        found.push(
            RULE.finding("", message, format!("Listen on port {port}, or correct the description.")).span(api.span()),
        );
    };
    for (apis, what, port) in
        [(&shared, "the cluster's endpoint", stated_port), (&beside, "`localProxy`", Some(cluster.api_port))]
    {
        let lacked = port.filter(|port| !apis.iter().any(|api| has(api, *port)));
        apis.first().zip(lacked).into_iter().for_each(|(api, port)| report(api, what, port));
    }
    let Some((api, tuning)) = shared.first().zip(cluster.balancer.tuning(cluster)) else { return };
    // A hosted balancer's listeners are in another haproxy than the API.
    for open in tuning.further_ports().filter(|_| cluster.balancer.entry().is_on_hosts()) {
        if !subject.apis.iter().chain(&subject.other_listeners).any(|listener| has(listener, open.port)) {
            report(api, &format!("`{}`", open.path), open.port);
        }
    }
}
