use std::collections::HashSet;

use crate::findings::examples::{Example, KEEPALIVED};
use crate::findings::input::{limit_exceeded, missing_field, unknown_field};
use crate::findings::{Findings, Rule, RuleSeverity};
use crate::limits;
use crate::model::{Cluster, Proxy};
use crate::spelling::lists;
use crate::values::{HostAddress, usability};

pub static RULE: Rule = Rule {
    code: "invalid-listener",
    severity: RuleSeverity::Error,
    finds: "A listener whose name is taken, that leads back to the VIP or to no usable address, or that sends the PROXY \
        protocol to the API servers.",
    breaks: "haproxy refuses the config, dials itself until it has no connection left, or gets no answer.",
    example: Example::both(
        KEEPALIVED,
        &[("routerId: 77", "routerId: 77, listeners: [{name: api, port: 443, addresses: [192.0.2.21]}]")],
        &[("routerId: 77", "routerId: 77, listeners: [{name: https, port: 443, addresses: [192.0.2.21]}]")],
    ),
};

/// Whether no section that fairlead makes of its own accord can have this name.
pub fn is_free_name(name: &str) -> bool {
    !lists("api agents supervisor local health metrics", name)
        && !name.ends_with("-servers")
        && !name.ends_with("-ready")
}

pub fn check(cluster: &Cluster, findings: &mut Findings) {
    for tuning in cluster.proxies().filter(|tuning| tuning.program == Proxy::Nginx && tuning.metrics_port.is_some()) {
        let (message, hint) = ("nginx has no Prometheus exporter", "Remove `metricsPort`, or use haproxy.");
        findings.add(unknown_field::RULE.finding(tuning.field("metricsPort"), message, hint));
    }
    let listeners = cluster.balancer.listeners();
    if listeners.len() > limits::LISTENERS {
        let message = format!("there are {} listeners; the limit is {}", listeners.len(), limits::LISTENERS);
        let hint = "Put a balancer of its own in front of the others.";
        return findings.add(limit_exceeded::RULE.finding("cluster.balancer.listeners", message, hint));
    }
    let of_workers = cluster.balancer.service_ports().into_iter().filter(|(_, path)| path.ends_with("workerPorts"));
    let mut taken: HashSet<_> =
        of_workers.flat_map(|(ports, _)| ports.ports()).map(|port| format!("port-{port}")).collect();
    for (at, listener) in listeners.iter().enumerate() {
        let path = |field: &str| format!("cluster.balancer.listeners[{at}]{field}");
        let Some(port) = listener.port else {
            if !findings.is_invalid(&path("")) && !findings.is_invalid(&path(".port")) {
                findings.add(missing_field::RULE.finding(
                    path(".port"),
                    "a listener has no `port`",
                    "Add one, such as 443.",
                ));
            }
            continue;
        };
        let name = listener.name();
        let mut report = |field: &str, fault: String, hint| {
            findings.add(RULE.finding(path(field), format!("the listener `{name}` {fault}"), hint));
        };
        // Two with one port and no name are a `port-conflict`.
        let is_taken = !taken.insert(name.clone()) && listener.name.is_some();
        if is_taken || !is_free_name(&name) {
            report(".name", "has the name of another section of the config".into(), "Choose another name.");
        }
        let is_api = listener.target_port() == Some(cluster.api_port)
            && cluster.control_planes().any(|host| listener.leads_to(host));
        if is_api && listener.proxy_protocol().is_some() {
            report(".proxyProtocol", "leads to the API servers, which cannot read a PROXY header".into(), "Remove it.");
        }
        for (index, address) in listener.addresses.iter().flatten().enumerate() {
            let Ok(ip) = address.parse::<std::net::IpAddr>() else { continue };
            let is_own = ip.is_loopback()
                || cluster.vips().any(|(vip, _)| vip == ip)
                || (cluster.vip().is_some() && cluster.placement().any(|host| host.owns(ip)));
            let fault = match usability(HostAddress { ip, prefix: None }) {
                _ if is_own && listener.target_port() == Some(port) => format!("would dial itself at {ip}"),
                Err(what) if !ip.is_loopback() => format!("leads to {ip}, which is {what}"),
                _ => continue,
            };
            report(
                &format!(".addresses[{index}]"),
                fault,
                "Give a server's own address, and its port as `targetPort`.",
            );
        }
    }
}
