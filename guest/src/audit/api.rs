//! Finds the API's listener among a proxy's others, and its instance among keepalived's.

use std::collections::HashSet;
use std::net::IpAddr;

use super::keepalived::Instance;
use super::listener::Listener;
use crate::document::is_server;
use crate::model::API_PORT;
use crate::syntax::Node;
use crate::values::{HostAddress, Port, Scalar};

/// What the rest of the input says of the API.
#[derive(Default)]
pub struct Wanted {
    pub address: Option<IpAddr>,
    pub port: Option<Port>,
    pub api_port: Option<Port>,
    /// The control-plane hosts' addresses.
    servers: HashSet<IpAddr>,
}

/// The web, etcd, Konnectivity, k0s's and RKE2's join ports, OpenShift's machine configs, and Talos's APIs.
const OTHER_PORTS: [u32; 10] = [22, 80, 2379, 2380, 8132, 9345, 9443, 22623, 50000, 50001];
const NAMES: [&str; 7] = ["apiserver", "api-server", "api_server", "k8s", "kube", "master", "control"];
const OTHER_NAMES: [&str; 6] = ["ingress", "router", "dashboard", "worker", "etcd", "registry"];
const MICROK8S_PORT: u32 = 16443;

impl Wanted {
    /// From a tree in the document's shape.
    pub fn of(tree: &Node) -> Self {
        let servers = tree.get("hosts").items().iter().filter(|host| is_server(host));
        Self {
            address: tree.at("cluster.endpoint.address").parsed(),
            port: tree.at("cluster.endpoint.port").parsed(),
            api_port: tree.at("cluster.apiServerPort").parsed(),
            servers: servers.filter_map(|host| Some(host.get("address").parsed::<HostAddress>()?.ip)).collect(),
        }
    }
}

fn is_named_for_api(names: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| names.contains(word));
    (has(&NAMES) || names.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "api"))
        && !has(&OTHER_NAMES)
}

/// Keeps those that pass the first test that any of them passes. Tells whether there was one.
fn narrow<T>(items: &mut Vec<T>, tests: &[&dyn Fn(&T) -> bool]) -> bool {
    let test = tests.iter().find(|test| items.iter().any(test));
    test.map(|test| items.retain(test)).is_some()
}

pub enum Choice {
    /// The indexes of the listeners that lead to the API's servers. None if all are plainly for something else.
    Found(Vec<usize>),
    Ambiguous(Vec<usize>),
}

/// Among the listeners of one config.
pub fn listeners(all: &[Listener], wanted: &Wanted) -> Choice {
    let forwards = |(_, listener): &(usize, &Listener)| !listener.backends.is_empty() && !listener.sockets.is_empty();
    let mut left: Vec<_> = all.iter().enumerate().filter(forwards).collect();
    let leads_to = |listener: &Listener, port: u32| listener.backend_port().is_some_and(|own| own.0 == port);
    let is_stated = |(_, it): &(usize, &Listener)| it.ports().any(|port| Some(port) == wanted.port);
    let is_other = |listener: &Listener| {
        let port = listener.backend_port().map(|port| port.0).unwrap_or_default();
        let is_node_port = (30000..=32767).contains(&port) && !is_named_for_api(&listener.names);
        OTHER_PORTS.contains(&port) || is_node_port || OTHER_NAMES.iter().any(|name| listener.names.contains(name))
    };
    let is_found = narrow(
        &mut left,
        &[
            &|it| is_stated(it) && leads_to(it.1, wanted.api_port.unwrap_or(API_PORT).0),
            &|(_, it)| wanted.api_port.is_some_and(|port| leads_to(it, port.0)),
            &is_stated,
            &|(_, it)| leads_to(it, API_PORT.0),
            &|(_, it)| leads_to(it, MICROK8S_PORT) || it.ports().any(|port| port == API_PORT),
            &|(_, it)| is_named_for_api(&it.names) && !is_other(it),
        ],
    );
    if !is_found {
        left.retain(|(_, listener)| {
            !is_other(listener) && listener.port().is_none_or(|port| ![80, 443].contains(&port.0))
        });
    }
    let is_bound = |listener: &Listener| listener.sockets.iter().any(|it| IpAddr::parse(&it.address) == wanted.address);
    narrow(
        &mut left,
        &[
            &|(_, it)| it.backends.iter().filter_map(|backend| backend.ip()).any(|ip| wanted.servers.contains(&ip)),
            &|(_, it)| wanted.address.is_some() && is_bound(it),
        ],
    );
    let first = left.first().map(|(_, first)| (first.hosts(), first.backend_port()));
    let are_alike = |(_, other): &(usize, &Listener)| {
        first.as_ref().is_some_and(|(hosts, port)| *port == other.backend_port() && !hosts.is_disjoint(&other.hosts()))
    };
    let is_clear = left.is_empty() || (is_found && left.iter().all(are_alike));
    let indexes = left.into_iter().map(|(at, _)| at).collect();
    if is_clear { Choice::Found(indexes) } else { Choice::Ambiguous(indexes) }
}

/// Among the instances of one config: all that may hold the API's address.
pub fn instances<'r>(mut all: Vec<Instance<'r>>, apis: &[Listener], wanted: &Wanted) -> [Vec<Instance<'r>>; 2] {
    let bound: HashSet<_> =
        apis.iter().flat_map(|it| &it.sockets).filter_map(|it| IpAddr::parse(&it.address)).collect();
    let tests: [&dyn Fn(&Instance) -> bool; 3] = [
        &|instance| instance.vips.iter().any(|vip| Some(vip.address.ip) == wanted.address),
        &|instance| instance.vips.iter().any(|vip| bound.contains(&vip.address.ip)),
        &|instance| is_named_for_api(&instance.name().to_lowercase()),
    ];
    let test = tests.into_iter().find(|test| all.iter().any(test));
    let others = all.extract_if(.., |instance| test.is_some_and(|test| !test(instance))).collect();
    [all, others]
}
