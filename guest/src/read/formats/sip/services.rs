//! The load balancers of a `SIPCluster`, in each of the shapes that SIP has had under its one API version.

use super::rules::obsolete_schema;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::fields::{field, section, word};
use crate::read::rules::ignored_setting;
use crate::rules::endpoint::port_conflict;
use crate::syntax::{Node, Span};
use crate::values::Port;
use crate::words::quoted;

#[derive(Default)]
pub struct Services<'a> {
    api: Node<'a>,
    pub interface: Node<'a>,
    pub worker_interface: Node<'a>,
    pub worker_ports: Vec<Node<'a>>,
}

impl<'a> Services<'a> {
    pub fn read(cluster: &Node<'a>, findings: &mut Findings) -> Self {
        let spec = cluster.get("spec");
        obsolete_schema::check(spec, findings);
        let (infra, services) = (spec.get("infra"), spec.get("services"));
        let by_type =
            infra.items().iter().map(|service| (service.get("serviceType").str().unwrap_or_default(), service));
        let by_key = infra.entries().iter().chain(services.entries());
        let all: Vec<_> = by_type
            .chain(by_key.flat_map(|entry| entry.node.one_or_more().iter().map(|service| (&*entry.key, service))))
            .collect();

        let [api, workers] =
            [&["loadBalancerControlPlane", "loadBalancer"][..], &["loadBalancerWorker"]].map(|kinds| {
                let mut found =
                    all.iter().filter(|(kind, _)| kinds.iter().any(|wanted| kind.eq_ignore_ascii_case(wanted)));
                let first = found.next().map(|(_, service)| (*service).clone()).unwrap_or_default();
                if let Some((kind, second)) = found.next() {
                    let message = format!("there is more than one {}, and SIP would give them one name", quoted(kind));
                    findings
                        .add(invalid_value::RULE.finding("cluster.balancer", message, "Keep one.").span(second.span));
                }
                first
            });
        check_other_ports(&all, findings);
        let labels = field(&api, "nodeLabels");
        if !labels.is_map() && !labels.is_blank() {
            let (message, hint) =
                ("`nodeLabels` is not a mapping, and is left out", "Write each label as `key: value`.");
            findings
                .add(ignored_setting::RULE.finding("cluster.balancer.nodeSelector", message, hint).span(labels.span));
        }
        let range = workers.get("nodePortRange");
        let bound = |key| range.get(key).str().unwrap_or_default();
        let worker_ports = (!workers.is_blank())
            .then(|| Node::text(format!("{}-{}", bound("start"), bound("end")), range.span.or(workers.span)));
        let interface = field(&api, "nodeInterfaceId").clone();
        let worker_interface = field(&workers, "nodeInterfaceId").or(&interface).clone();
        Self { api, interface, worker_interface, worker_ports: Vec::from_iter(worker_ports) }
    }

    /// The fields of the document's `cluster`.
    pub fn into_fields(self, namespace: Node<'a>) -> [(&'a str, Node<'a>); 3] {
        let api = &self.api;
        // This is the management cluster's address, not a Service's.
        let address = field(api, "clusterIP").or(field(api, "optional.clusterIP")).clone();
        let balancer = [
            ("type", word("hosted")),
            ("namespace", namespace),
            ("nodePort", node_ports(api).first().cloned().unwrap_or_default()),
            (
                "nodeSelector",
                Some(field(api, "nodeLabels"))
                    .filter(|labels| !labels.entries().is_empty())
                    .cloned()
                    .unwrap_or_default(),
            ),
            (
                "workerPorts",
                if self.worker_ports.is_empty() { Node::default() } else { Node::list(self.worker_ports, Span::NONE) },
            ),
            ("image", api.get("image").clone()),
        ];
        let balancer = if api.is_blank() { Node::default() } else { Node::map(balancer, api.span) };
        [("endpoint", section([("address", address)], api.span)), ("interface", self.interface), ("balancer", balancer)]
    }
}

fn node_ports<'n, 'a>(service: &'n Node<'a>) -> &'n [Node<'a>] {
    service.first_of(&["nodePort", "nodePorts"]).one_or_more()
}

/// The document knows only the balancers' own ports, so the other services' are compared here.
fn check_other_ports(services: &[(&str, &Node)], findings: &mut Findings) {
    let is_balancer =
        |kind: &str| kind.get(.."loadBalancer".len()).is_some_and(|start| start.eq_ignore_ascii_case("loadBalancer"));
    let range = services.iter().find_map(|(kind, service)| {
        let [start, end] = ["nodePortRange.start", "nodePortRange.end"].map(|key| service.at(key).parsed::<Port>());
        Some((start?..=end?, *kind))
    });
    let mut holders = std::collections::BTreeMap::new();
    for (kind, service) in services {
        for (port, node) in node_ports(service).iter().filter_map(|node| Some((node.parsed::<Port>()?, node))) {
            let in_range = range.as_ref().filter(|(range, _)| range.contains(&port)).map(|(_, holder)| *holder);
            if let Some(holder) =
                holders.insert(port, *kind).or(in_range).filter(|holder| !is_balancer(holder) || !is_balancer(kind))
            {
                let message = format!("{} and {} both have the node port {port}", quoted(holder), quoted(kind));
                findings.add(
                    port_conflict::RULE
                        .finding("cluster.balancer", message, "Give each service its own.")
                        .span(node.span),
                );
            }
        }
    }
}
