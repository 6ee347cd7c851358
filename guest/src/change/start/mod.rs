//! The state that a plan starts from: of a document, of a saved response, or of the hosts' files.

mod census;
mod entrance;
mod foreign;
mod observed;
mod places;
mod saved;
mod surveyed;

pub use foreign::foreign;
pub use observed::observe;
pub use saved::saved;
pub use surveyed::{Surveyed, surveyed};

use crate::balancers::{self, certificates};
use crate::model::{Cluster, Entry, Host, State, names_of};
use crate::order::Order;
use crate::plan::{Route, dials};
use crate::state::installed::{Client, Dial, Election, HostsEntry};
use crate::state::{ApiServer, Artifact, Fact, Installed, Members, Statement};
use crate::values::HostSet;

/// The old side of a `diff`.
pub struct Old {
    pub installed: Installed,
    pub artifacts: Vec<Artifact>,
    /// All the names in its certificates, the user's own too.
    pub cert_names: Vec<String>,
}

/// Before a first install: any host may be in the cluster or not, and those that lose the balancer may have it.
pub fn unknown(cluster: &Cluster, to: &Installed) -> Installed {
    let unwanted = names_of(cluster.hosts.iter().filter(|host| !cluster.balancer.stays_while(host.state)));
    let unwanted = unwanted.without(&names_of(cluster.local_placement()));
    let mut installed = if unwanted.is_empty() { Statement::default() } else { left_on(cluster, &unwanted) };
    installed.objects.clear();
    installed.unknown_hosts = to.cluster.hosts();
    installed.cluster =
        Members { entrance: None, certificate_names: Vec::new(), ..with_absent_nodes(cluster, to.cluster.clone()) };
    installed.finish()
}

/// Machines that have nothing of a balancer's, and may have yet to join.
pub fn bare(to: &Installed) -> Installed {
    let cluster = Members { entrance: None, certificate_names: Vec::new(), ..to.cluster.clone() };
    Installed { unknown_hosts: cluster.hosts(), cluster, ..Installed::default() }
}

/// Before a removal: all that the balancer may have put anywhere.
pub fn footprint(cluster: &Cluster, hosts: &HostSet) -> Installed {
    let mut installed = left_on(cluster, hosts);
    installed.cluster = with_absent_nodes(cluster, dials::members(cluster));
    installed.cluster.other_hosts = names_of(&cluster.hosts).without(&installed.cluster.nodes);
    certificates::footprint(cluster, hosts, &mut installed);
    dials::of_cluster(&mut installed, cluster, None);
    installed.clients.iter_mut().for_each(|dial| dial.is_assumed = true);
    with_usual_clients(installed.finish())
}

fn left_on(cluster: &Cluster, hosts: &HostSet) -> Statement {
    let mut installed = balancers::footprint(cluster, hosts);
    let address = Route::balanced(&dials::members(cluster)).and_then(|route| route.address);
    if let Some((domain, address)) =
        cluster.endpoint.domain.zip(address).filter(|_| cluster.balancer.entry().is_on_hosts())
    {
        let nodes = hosts.filter(|name| cluster.host(name).is_some_and(|host| host.is_node()));
        installed.add(&nodes, Fact::Name(HostsEntry { name: domain.to_lowercase(), address }));
    }
    installed
}

/// A host that is `absent` may still be in the cluster.
fn with_absent_nodes(cluster: &Cluster, mut members: Members) -> Members {
    let absent = || cluster.hosts.iter().filter(|host| host.state == State::Absent && host.is_node());
    // With no address, nobody is sent to it.
    let server = |host: &Host| ApiServer {
        host: host.name.clone(),
        address: None,
        bind_address: None,
        port: cluster.api_port,
        draining: true,
    };
    members.servers.extend(absent().filter(|host| host.is_control_plane()).map(server));
    members.servers.order_by(|left, right| left.host.cmp(&right.host));
    Members { nodes: HostSet::union_of(&[members.nodes.clone(), names_of(absent())]), ..members }
}

/// Adds the clients that dial the endpoint unless something shows otherwise.
pub(super) fn with_usual_clients(mut installed: Installed) -> Installed {
    let cluster = &installed.cluster;
    let Some(route) = Route::of_nodes(cluster) else { return installed };
    let for_nodes = Dial { is_assumed: cluster.is_on_hosts(), ..Dial::new(Client::Kubelet, route.node_url(cluster)) };
    let outside = cluster.url().filter(|_| cluster.kind() != Some(Entry::LocalProxy));
    let outside = outside.map(|url| Dial::new(Client::Outside, url));
    for dial in [for_nodes, Dial::new(Client::NetworkPlugin, route.url())].into_iter().chain(outside) {
        if installed.dial(dial.client).is_none() {
            installed.clients.push(dial);
        }
    }
    installed
}

/// The old side of a `diff`, with what a rendering does not state.
pub fn completed(old: &Old, cluster: &Cluster, to: &Installed) -> Installed {
    let mut installed = old.installed.clone();
    installed.cluster.certificate_names.clone_from(&old.cert_names);
    // The old input may have listed a host that never got as far as joining.
    let waiting = cluster.document.hosts_stated_as(false).intersection(&installed.cluster.nodes);
    installed.unknown_hosts = installed.unknown_hosts.union(&waiting);
    // The input does not tell the old endpoint, so all clients are moved.
    if installed.cluster.url().is_none() && installed.cluster.kind() != to.cluster.kind() {
        installed.clients = observed::assumed_clients(&installed, to);
    }
    with_labels_of_absent(with_usual_clients(installed), cluster)
}

/// A rendering does not state the labels of a draining host, which it leaves as they are.
fn with_labels_of_absent(old: Installed, cluster: &Cluster) -> Installed {
    let is_unlabelled =
        |name: &_| old.cluster.nodes.has(name) && old.on(name).is_none_or(|setup| setup.labels.is_empty());
    let hosts = names_of(cluster.hosts.iter().filter(|host| host.state == State::Absent)).filter(is_unlabelled);
    if hosts.is_empty() || old.cluster.kind() != Some(Entry::NodePort) {
        return old;
    }
    let mut installed = Statement::from(old);
    for group in balancers::footprint(cluster, &hosts).finish().hosts {
        group.setup.labels.into_iter().for_each(|labels| installed.add(&group.hosts, Fact::Labels(labels)));
    }
    installed.finish()
}

/// Gives each of some hosts what another host in its role is known to have, in any version.
fn assume_like_peers(installed: &Installed, hosts: &HostSet, statement: &mut Statement) {
    let servers = installed.cluster.server_hosts();
    let workers = installed.cluster.nodes.without(&servers);
    for role in [&servers, &workers, &installed.cluster.other_hosts] {
        let peers = installed.hosts.iter().filter(|group| group.hosts.without(hosts).overlaps(role));
        let Some(peer) = peers.max_by_key(|group| group.setup.programs.len()) else { continue };
        let mut setup = peer.setup.clone();
        setup.programs.retain(|program| !program.is_daemon_set());
        setup.files.retain(|file| !file.purpose.holds_objects());
        setup.files.iter_mut().for_each(|file| file.sha256.clear());
        // Each host of a unicast election has other peers.
        setup.programs.iter_mut().flat_map(|program| &mut program.claims).for_each(|claim| {
            if let Election::Vrrp { source, .. } = &mut claim.election {
                *source = None;
            }
        });
        (setup.clients, setup.names, setup.labels) = Default::default();
        statement.add_setup(&hosts.intersection(role), setup);
    }
}
