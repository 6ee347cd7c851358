use crate::balancers::hosted::settings::WORKERS_PREFIX;
use crate::findings::examples::{Example, HOSTED};
use crate::findings::input::missing_field;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::values::{DnsLabel, Scalar};

pub static RULE: Rule = Rule {
    code: "invalid-object",
    severity: RuleSeverity::Error,
    finds: "A hosted balancer whose objects the management cluster would refuse: a name that is no DNS label, a \
        request above its limit, or more than 1,000 ports.",
    breaks: "The plan would stop half-way, with some objects applied and no Service.",
    example: Example::breaking(HOSTED, &[("tenant-a", "tenant-a.example.org")]),
};

const MOST_PORTS: usize = 1_000;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    super::check_metrics_port(cluster, findings);
    let Some(hosted) = super::settings(cluster) else { return };
    super::require_name(cluster, findings);
    if hosted.node_port.is_none() && cluster.stated.endpoint.as_ref().is_none_or(|endpoint| endpoint.port.is_none()) {
        let hint = "Set `nodePort` to a free port from 30000 to 32767. Clients need one that does not change.";
        findings.add(missing_field::RULE.finding(
            "cluster.balancer.nodePort",
            "the hosted balancer has no node port",
            hint,
        ));
    }
    if DnsLabel::parse(&format!("{WORKERS_PREFIX}{}", cluster.name)).is_none() {
        let hint = format!("Use up to {} lower-case letters, digits and dashes.", 63 - WORKERS_PREFIX.len());
        findings.add(RULE.finding(
            "cluster.name",
            format!("`{}` cannot be part of a Service's name", cluster.name),
            hint,
        ));
    }
    if hosted.worker_ports().nth(MOST_PORTS).is_some() {
        findings.add(RULE.finding(
            "cluster.balancer.workerPorts",
            format!("there are more than {MOST_PORTS} worker ports"),
            "Narrow the ranges.",
        ));
    }
    let Some((requests, limits)) =
        hosted.resources.as_ref().and_then(|stated| stated.requests.as_ref().zip(stated.limits.as_ref()))
    else {
        return;
    };
    for (name, request, limit) in [("cpu", &requests.cpu, &limits.cpu), ("memory", &requests.memory, &limits.memory)] {
        if let Some((request, limit)) =
            request.as_ref().zip(limit.as_ref()).filter(|(request, limit)| request.amount() > limit.amount())
        {
            let path = format!("cluster.balancer.resources.requests.{name}");
            findings.add(RULE.finding(
                path,
                format!("the {name} request, {request}, is above its limit, {limit}"),
                "Lower the request or raise the limit.",
            ));
        }
    }
}
