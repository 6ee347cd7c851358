//! A document to the model, with defaults, roles and addresses worked out.

mod assignment;
mod network;

use std::net::IpAddr;

use crate::document::{self, Document};
use crate::findings::Findings;
use crate::findings::input::missing_field;
use crate::model::{
    Assignment, Cluster, Distribution, Endpoint, Entry, Host, KubeProxy, Role, State, StatedBalancer, Unstated,
};
use crate::syntax::Sources;

pub use network::is_network_data;

/// Whether network data, as text, gives a static address to the named interface, or else to any.
pub fn has_static_address(text: &str, interface: Option<&str>) -> bool {
    network::of_text(text).is_some_and(|network| assignment::has_static_address(&network, interface))
}

/// Leaves out a host that has no valid name; that is an error, so such a model is never rendered.
pub fn resolve<'a>(
    document: &'a Document<'a>,
    balancer: Option<StatedBalancer<'a>>,
    sources: &'a Sources<'a>,
    findings: &mut Findings,
) -> Cluster<'a> {
    let stated = document.cluster.as_ref().expect("`cluster` is filled in when the document is decoded");
    let (balancer_type, balancer) = balancer.unzip();
    let balancer = balancer.unwrap_or(&Unstated);
    let stated_hosts = document.hosts.iter().flatten().enumerate();
    let hosts = by_name(stated_hosts.map(|(index, item)| host(index, item, stated, sources, findings)).collect());

    let endpoint = stated.endpoint.as_ref();
    let ports = balancer.ports(document, stated.api_server_port, endpoint.and_then(|endpoint| endpoint.port));
    let by_version = stated.kubernetes_version.as_ref().and_then(Distribution::of);
    let distribution = stated.distribution.or(by_version).unwrap_or(Distribution::Kubeadm);
    let (first, second) = endpoint.map_or((None, None), |it| (it.address, it.address6.map(IpAddr::V6)));
    let is_only_second = first.is_none() && second.is_some();
    let servers = || hosts.iter().filter(|host| host.is_control_plane());
    Cluster {
        document,
        sources,
        stated,
        name: stated.name.as_deref().unwrap_or("kubernetes"),
        distribution,
        endpoint: Endpoint {
            domain: endpoint.and_then(|endpoint| endpoint.domain.as_ref()),
            address: first.or(second),
            address6: first.and(second),
            address_path: if is_only_second { "cluster.endpoint.address6" } else { "cluster.endpoint.address" },
            port: ports.endpoint,
            is_floating: endpoint.is_some_and(|endpoint| endpoint.floating == Some(true)),
        },
        api_port: ports.api,
        kube_proxy: stated.kube_proxy.unwrap_or(KubeProxy::Iptables),
        balancer,
        balancer_type,
        has_balancer_hosts: hosts.iter().any(|host| host.roles.has(Role::Balancer) && host.state != State::Absent),
        has_plain_servers: servers().any(Host::is_plain)
            && !servers().any(|host| host.stated.network_data.is_some() || host.names_bare_metal_host()),
        has_proxy_beside: balancer.entry() != Entry::LocalProxy
            && balancer.local_proxy().is_some()
            && distribution.agent.is_none(),
        hosts,
        registered_servers: Default::default(),
        node_names: Default::default(),
        subsets: Default::default(),
    }
}

/// A host is large, so only their keys are sorted.
#[expect(clippy::disallowed_methods, reason = "it sorts all hosts")]
fn by_name(mut hosts: Vec<Option<Host>>) -> Vec<Host> {
    let keys = hosts.iter().enumerate().filter_map(|(at, host)| Some((host.as_ref()?.name.sort_key(), at)));
    let mut keys: Vec<_> = keys.collect();
    keys.sort();
    keys.iter().map(|&(_, at)| hosts[at].take().expect("each index is there once")).collect()
}

fn host<'a>(
    index: usize,
    stated: &'a document::Host<'a>,
    cluster: &'a document::Cluster<'a>,
    sources: &Sources,
    findings: &mut Findings,
) -> Option<Host<'a>> {
    let mut require = |field, is_there: bool, hint| {
        if !is_there {
            let path = format!("hosts[{index}].{field}");
            let finding = missing_field::RULE.finding(&path, format!("`hosts[{index}]` has no `{field}`"), hint);
            if !findings.is_invalid(&path) {
                findings.add(finding.invalidates(path));
            }
        }
    };
    require("name", stated.name.is_some(), "Add the machine's node name, such as `name: cp-1`.");
    require("roles", stated.roles.is_some(), "Add `roles: [control-plane]` or `roles: [worker]`.");

    let mut host = Host {
        stated,
        index,
        name: stated.name.as_ref()?,
        roles: stated.roles.iter().flatten().copied().collect(),
        state: stated.state.unwrap_or(State::Active),
        interface: stated.interface.as_ref().or(cluster.interface.as_ref()),
        network: None,
        assignment: Assignment::Stated,
        address: stated.address.or(stated.address6),
    };
    if let Some(data) = stated.network_data {
        let vips = cluster.endpoint.iter().flat_map(|it| [it.address, it.address6.map(IpAddr::V6)]);
        let vips: Vec<_> = vips.flatten().collect();
        host.network = network::read(data.0, &host, &vips, sources, findings).map(Box::new);
        (host.assignment, host.address) = assignment::find(&host, vips.first().copied());
    }
    Some(host)
}
