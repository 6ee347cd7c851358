//! Where the programs that were found on the hosts take connections for the API.

use std::net::{IpAddr, Ipv4Addr};

use crate::model::Entry;
use crate::observe::{Files, facts, kube_vip};
use crate::state::installed::{Claim, HostsEntry, Listener, Program};
use crate::state::{Entrance, Installed, Members};
use crate::values::{Port, url};

pub fn api_listener<'p>(program: &'p Program, cluster: &Members) -> impl Iterator<Item = &'p Listener> {
    let port = cluster.servers.first().map(|server| server.port);
    program
        .listeners
        .iter()
        .filter(move |listener| listener.servers.iter().any(|server| server.port.or(Some(listener.port)) == port))
}

/// Whether an earlier plan has got so far that the new balancer is there, and the old one cannot be.
pub fn has_made_way(found: &Installed, to: &Installed) -> bool {
    let is_wanted = |entrance: &Entrance| to.cluster.entrance.as_ref().is_some_and(|new| new.is_same_place(entrance));
    let may_have_front =
        found.cluster.front().is_some_and(|front| front.address.is_none() || front.address != to.cluster.vip());
    entrance_on_hosts(found, to).as_ref().is_some_and(is_wanted)
        && !may_have_front
        && !found.cluster.entrance.as_ref().is_some_and(is_wanted)
}

/// The port of the nodes' own proxies, if those can stand beside a shared address: it is the API servers' port, and no
/// domain leads to them.
pub fn local_proxy_port(found: &Installed) -> Option<Port> {
    let port = found.cluster.servers.first().filter(|_| found.cluster.is_kubeadm())?.port;
    let programs = found.programs().filter(|program| !program.is_doubtful);
    let mut listeners = programs.flat_map(|program| api_listener(program, &found.cluster));
    let mut names = found.hosts.iter().flat_map(|group| &group.setup.names);
    (listeners.any(|listener| listener.is_local() && listener.port == port)
        && names.all(|it| !it.address.is_loopback()))
    .then_some(port)
}

/// Where the balancer that was found takes connections. If there are two, it is the one that is not wanted.
pub fn entrance_on_hosts(found: &Installed, to: &Installed) -> Option<Entrance> {
    entrance_among(found, to, |_, _| true)
}

/// As [`entrance_on_hosts`], where one that is not wanted counts only if it `is_in_use`, by its kind and port.
pub fn entrance_among(found: &Installed, to: &Installed, is_in_use: impl Fn(Entry, Port) -> bool) -> Option<Entrance> {
    let wanted = to.cluster.entrance.as_ref()?;
    let api_port = found.cluster.servers.first()?.port;
    let mut entrances: Vec<(Entry, Option<IpAddr>, Port)> = Vec::new();
    for setup in found.hosts.iter().map(|group| &group.setup) {
        let programs = || setup.programs.iter().filter(|program| !program.is_doubtful);
        let port_among = |is_meant: fn(&Listener) -> bool| {
            let listeners = programs().flat_map(|program| api_listener(program, &found.cluster));
            listeners.filter(|it| is_meant(it)).map(|it| it.port).min_by_key(|port| *port != wanted.port)
        };
        let holds_wanted = programs().any(|program| wanted.address.is_some_and(|vip| program.claim_on(vip).is_some()));
        let start = entrances.len();
        for program in programs() {
            let Some(claim) = main_claim(program, wanted.address) else { continue };
            // Beside a new keepalived, the proxy is that one's.
            let is_unproxied = holds_wanted && Some(claim.address) != wanted.address && program.name == kube_vip::NAME;
            let port = port_among(|listener| !listener.is_local()).filter(|_| !is_unproxied);
            entrances.push((Entry::Vip, Some(claim.address), port.unwrap_or(api_port)));
        }
        if entrances.len() == start && programs().any(|program| program.manifest().is_some()) {
            entrances.push((Entry::LocalProxy, None, port_among(|_| true).unwrap_or(wanted.port)));
        }
    }
    let local_proxy_port = local_proxy_port(found).filter(|_| entrances.iter().any(|(kind, ..)| *kind == Entry::Vip));
    entrances.retain(|&(kind, _, port)| kind == Entry::Vip || Some(port) != local_proxy_port);
    let is_wanted = |entrance: &(Entry, Option<IpAddr>, Port)| *entrance == (wanted.kind, wanted.address, wanted.port);
    let &(kind, address, port) = entrances
        .iter()
        .min_by_key(|entrance| (!is_wanted(entrance) && !is_in_use(entrance.0, entrance.2), is_wanted(entrance)))?;
    let by_address = url(address.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
    let url = if is_wanted(&(kind, address, port)) { wanted.url.clone() } else { Some(by_address) };
    let local_proxy_port = local_proxy_port.filter(|_| kind == Entry::Vip);
    Some(Entrance { kind, domain: wanted.domain.clone(), address, port, url, local_proxy_port })
}

/// The wanted address, or else the first. Of two that move together, the nodes use the one in IPv4.
fn main_claim(program: &Program, wanted: Option<IpAddr>) -> Option<&Claim> {
    let claim = program.claims.iter().min_by_key(|claim| Some(claim.address) != wanted)?;
    let is_its_first =
        |other: &&Claim| claim.address.is_ipv6() && other.address.is_ipv4() && other.election == claim.election;
    program.claims.iter().find(is_its_first).or(Some(claim))
}

/// Whether an entry of `/etc/hosts` is one by which a person or an installer names a balancer off the hosts, where DNS
/// does not. It is not fairlead's to take away. `files` are its host's.
pub fn stands_for_dns(entry: &HostsEntry, files: Option<&Files>, found: &Installed, to: &Installed) -> bool {
    to.cluster.front().is_some()
        && !entry.address.is_loopback()
        && !files.into_iter().flat_map(facts::mapped_names).any(|name| name == entry.name)
        && to.cluster.servers.iter().all(|server| !server.has_address(entry.address))
        && found.programs().all(|program| program.claim_on(entry.address).is_none())
}
