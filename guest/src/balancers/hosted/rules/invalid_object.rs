use crate::balancers::hosted::settings::{Hosted, ServiceType, TaintEffect, TolerationOperator, WORKERS_PREFIX};
use crate::findings::examples::{Example, HOSTED};
use crate::findings::input::missing_field;
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::model::Cluster;
use crate::state::MANAGED_BY;
use crate::syntax::path::Path;
use crate::values::{DnsLabel, Scalar};

pub static RULE: Rule = Rule {
    code: "invalid-object",
    severity: RuleSeverity::Error,
    finds: "A hosted balancer whose objects the management cluster would refuse: a name that is no DNS label, a \
        request above its limit, more than 1,000 ports, a node port on a ClusterIP Service, a toleration that \
        contradicts itself, or a label or an annotation that fairlead sets too.",
    breaks: "The plan would stop half-way, with some objects applied and no Service.",
    example: Example::breaking(HOSTED, &[("tenant-a", "tenant-a.example.org")]),
};

const MOST_PORTS: usize = 1_000;

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    super::check_metrics_port(cluster, findings);
    let Some(hosted) = super::settings(cluster) else { return };
    super::require_name(cluster, findings);
    check_metadata(hosted, findings);
    check_tolerations(hosted, findings);
    if hosted.node_port.is_some() && hosted.service_type() == ServiceType::ClusterIp {
        let hint = "Remove it. The Service's port is `endpoint.port`.";
        findings.add(RULE.finding("cluster.balancer.nodePort", "a ClusterIP Service has no node port", hint));
    }
    let has_port = hosted.node_port.or(cluster.stated.endpoint.as_ref().and_then(|endpoint| endpoint.port)).is_some();
    if hosted.is_on_node_ports() && !has_port && !findings.is_invalid("cluster.balancer.serviceType") {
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

/// Its selectors, its pruning and its rollouts rest on these.
fn check_metadata(hosted: &Hosted, findings: &mut Findings) {
    const OWN_LABELS: [&str; 5] = [
        "app.kubernetes.io/name",
        "app.kubernetes.io/instance",
        "app.kubernetes.io/component",
        MANAGED_BY,
        "fairlead.dev/cluster",
    ];
    let labels = hosted.labels.iter().flat_map(|it| it.keys()).filter(|key| OWN_LABELS.contains(&&***key));
    let annotations = hosted.annotations.iter().flat_map(|it| it.keys()).filter(|key| &***key == "cfg-checksum");
    for (field, key) in labels.map(|key| ("labels", key)).chain(annotations.map(|key| ("annotations", key))) {
        let balancer = Path::Key(&Path::Key(&Path::Root, "cluster"), "balancer");
        let path = Path::Key(&Path::Key(&balancer, field), key).to_string();
        findings.add(RULE.finding(path, format!("fairlead sets `{key}` itself"), "Remove it, or choose another key."));
    }
}

fn check_tolerations(hosted: &Hosted, findings: &mut Findings) {
    for (at, toleration) in hosted.tolerations.iter().flatten().enumerate() {
        let exists = toleration.operator == Some(TolerationOperator::Exists);
        let path = |field| format!("cluster.balancer.tolerations[{at}].{field}");
        let (field, message, hint) = match toleration {
            it if it.key.is_none() && !exists => {
                ("key", "this toleration has no key", "Add one, or write `operator: Exists` to tolerate every taint.")
            }
            it if it.value.is_some() && exists => {
                ("value", "a toleration with `Exists` takes no value", "Remove the value, or the operator.")
            }
            it if it.seconds.is_some() && it.effect != Some(TaintEffect::NoExecute) => {
                ("effect", "`tolerationSeconds` needs the effect `NoExecute`", "Write that effect, or remove the time.")
            }
            _ => continue,
        };
        findings.add(RULE.finding(path(field), message, hint));
    }
}
