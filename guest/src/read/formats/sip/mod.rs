//! Airship's `SIPCluster`, with the `BareMetalHost`s that it chooses from and their network-data Secrets.

mod machine;
mod pool;
mod rules;
mod secrets;
mod selection;
mod services;

use std::collections::{HashMap, HashSet};

use crate::document::Role;
use crate::findings::Findings;
use crate::findings::input::limit_exceeded;
use crate::limits;
use crate::order::Order;
use crate::read::fields::{role_list, section};
use crate::read::format::{Advice, Format, ObjectKind};
use crate::read::inputs::Inputs;
use crate::syntax::{Node, Span};
use machine::{Machine, Tenant};
use rules::not_enough_hosts;
use rules::overwritten_network_data::{self, Templates};
use secrets::Secrets;
use services::Services;

const CLUSTER: ObjectKind = ObjectKind { groups: &["airship.airshipit.org/"], name: "SIPCluster" };
const HOST: ObjectKind = ObjectKind { groups: &["metal3.io/"], name: "BareMetalHost" };
const SECRET: ObjectKind = ObjectKind { groups: &[], name: "Secret" };
/// Each of Metal3's templates is compared with each backend.
const MOST_TEMPLATES: usize = 1_000;

const ADVICE: &[Advice] = &[
    (
        "unknown-interface",
        "networkData",
        "Set `nodeInterfaceId` to the `id` of a network that the host's network data has.",
    ),
    ("single-point-of-failure", "hosts", "Set `active: 3` in the control plane's `count`."),
    ("even-control-plane", "hosts", "Make `active` odd in the control plane's `count`."),
];

pub const FORMAT: Format = Format {
    name: "SIP",
    kinds: &[CLUSTER, HOST, SECRET],
    lists_hosts: true,
    rules: Some(&rules::RULES),
    advice: ADVICE,
    read,
};

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let clusters = inputs.take_documents(|_, node| CLUSTER.is_kind_of(node));
    let objects = inputs.take_documents(|_, node| HOST.matches(node));
    let Some((_, first)) = clusters.first().or(objects.first()) else { return Vec::new() };
    let secret_objects = inputs.take_documents(|_, node| SECRET.is_kind_of(node));
    inputs.refuse_several(&clusters, "SIPCluster");
    if let Some((_, excess)) = objects.get(limits::HOSTS) {
        let message = format!("there are more than {} BareMetalHosts", limits::HOSTS);
        inputs.refuse(limit_exceeded::RULE.finding("hosts", message, "Give only one site's hosts.").span(excess.span));
        return Vec::new();
    }

    let cluster = clusters.first().map(|(_, cluster)| cluster);
    // Without a SIPCluster, the hosts' references tell where objects with no namespace are meant to go.
    let referred_to = || {
        objects.iter().find_map(|(_, host)| host.first_of(&["metadata.namespace", "spec.networkData.namespace"]).str())
    };
    let namespace = cluster.map_or_else(referred_to, |cluster| cluster.at("metadata.namespace").str());
    let namespace = namespace.filter(|name| name.len() < 256).unwrap_or("default");
    let mut machines: Vec<_> = objects.iter().map(|(_, object)| Machine::new(object, namespace)).collect();
    machines.order_by_key(|machine| (machine.namespace, machine.name));

    let services = cluster.map(|cluster| Services::read(cluster, findings)).unwrap_or_default();
    let secrets = Secrets::new(secret_objects.iter().map(|(_, secret)| secret), namespace);
    let is_dialable = |machine: &Machine, role| {
        let interface = if role == Role::Worker { &services.worker_interface } else { &services.interface };
        (role == Role::Worker && services.worker_ports.is_empty())
            || secrets.has_static_address(machine, interface.str())
    };
    let chosen = match cluster {
        Some(cluster) if !machines.is_empty() => {
            let tenant = Tenant { namespace, name: name(cluster).str().unwrap_or_default() };
            selection::choose(cluster, tenant, &machines, &is_dialable, findings)
        }
        _ => selection::by_labels(&machines, findings),
    };
    let is_backend = |choice: &selection::Choice| {
        choice.role == Some(Role::ControlPlane)
            || (choice.role == Some(Role::Worker) && !services.worker_ports.is_empty())
    };
    if let Some(cluster) = cluster {
        let of_kind =
            |kind| inputs.documents().filter(|object| object.get("kind").is(kind)).take(MOST_TEMPLATES).collect();
        let templates = Templates { data: of_kind("Metal3DataTemplate"), machines: of_kind("Metal3MachineTemplate") };
        let backends = chosen.iter().filter(|choice| is_backend(choice));
        let backends: Vec<_> =
            backends.map(|choice| (choice.machine, choice.role == Some(Role::ControlPlane))).collect();
        let tenant = Tenant { namespace, name: name(cluster).str().unwrap_or_default() };
        overwritten_network_data::check(&templates, tenant, &backends, findings);
    }
    let mut namespaces: HashMap<_, HashSet<_>> = HashMap::new();
    chosen.iter().for_each(|it| _ = namespaces.entry(it.machine.name).or_default().insert(it.machine.namespace));
    let host = |choice: &selection::Choice<'_, 'a>| {
        let (machine, is_worker) = (choice.machine, choice.role == Some(Role::Worker));
        let is_backend = is_backend(choice);
        let own_interface = is_worker && is_backend && services.worker_interface.str() != services.interface.str();
        let is_elsewhere = cluster.is_none() || machine.namespace != namespace;
        let own_name = machine.object.at("metadata.name").clone();
        let (name, object_name) = match namespaces[machine.name].len() {
            1 => (own_name, Node::default()),
            _ => (Node::text(format!("{}.{}", machine.name, machine.namespace), own_name.span), own_name),
        };
        let fields = [
            ("name", name),
            ("bareMetalHost", object_name),
            ("roles", role_list(choice.role)),
            ("standby", if choice.is_standby { Node::text("true", Span::NONE) } else { Node::default() }),
            (
                "namespace",
                if is_elsewhere { Node::text(machine.namespace.to_owned(), machine.span()) } else { Node::default() },
            ),
            ("interface", if own_interface { services.worker_interface.clone() } else { Node::default() }),
            ("labels", machine.labels().clone()),
            (
                "networkData",
                choice
                    .role
                    .map(|_| secrets.network_data(machine, is_backend, &mut inputs.deferred))
                    .unwrap_or_default(),
            ),
        ];
        Node::map(fields, machine.span())
    };
    let mut hosts = Node::list(chosen.iter().map(host), first.at("spec.nodes").span.or(first.span));
    if machines.is_empty() {
        hosts = inputs.deferred.unresolved(not_enough_hosts::no_hosts(hosts.span));
    }
    let settings = cluster.map(|cluster| {
        let namespace = Node::text(namespace.to_owned(), cluster.at("metadata.namespace").span);
        section([("name", name(cluster).clone())].into_iter().chain(services.into_fields(namespace)), cluster.span)
    });
    vec![Node::map([("cluster", settings.unwrap_or_default()), ("hosts", hosts)], first.span)]
}

/// The name has moved from one version of SIP to the next.
fn name<'n, 'a>(cluster: &'n Node<'a>) -> &'n Node<'a> {
    cluster.first_of(&["spec.config.cluster-name", "spec.cluster-name", "spec.clusterName", "metadata.name"])
}
