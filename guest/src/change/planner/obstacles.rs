//! Finds what keeps the new balancer from starting beside the old one.

use super::Planner;
use super::groups::{Fate, Group};
use super::removal::Scope;
use crate::model::Entry;
use crate::plan::Route;
use crate::state::installed::{Claim, Listener, Program, Runner, Server};
use crate::state::{Action, Purpose};
use crate::values::{Port, split_url};

#[derive(Default)]
pub struct Obstacles {
    pub needs_detour: bool,
    /// What must stop before the new balancer starts, beside all that the hosts have which leave early.
    pub scope: Option<Scope>,
    /// Whether a balancer off the hosts must go first.
    pub front_is_in_the_way: bool,
    /// The way through the nodes' own proxies, if nothing is in it.
    pub spared: Option<Route>,
}

impl Obstacles {
    pub fn find(planner: &mut Planner) -> Self {
        if planner.is_first_install() {
            return Self::default();
        }
        planner.send_deaf_holders_early();
        let has_program_in_the_way = planner.staying().any(has_program_in_the_way);
        let scope = if planner.vip_is_in_the_way() {
            Some(Scope::ReplacedAndHolders)
        } else {
            has_program_in_the_way.then_some(Scope::Replaced)
        };
        let front_is_in_the_way = planner.front_is_in_the_way();
        let [old, new] = [planner.from, planner.to].map(|side| side.cluster.entrance.as_ref());
        let blocks_entrance = scope.is_some()
            || front_is_in_the_way
            || old.is_some_and(|old| planner.port_closes(old.port))
            || planner.domain_cannot_serve_both()
            || planner.loses_last_holder();
        let [local_port, new_local_port] = [old, new].map(|side| side?.local_proxy_port);
        let blocks_proxies = has_program_in_the_way
            || local_port.is_some_and(|port| planner.port_closes(port) || planner.proxy_leaves_early(port, scope))
            || planner.proxy_has_no_stand_in()
            || planner.needed_server_leaves()
            || planner.staying().any(has_lost_its_proxy);
        let keeps_proxies = local_port.is_some() && local_port == new_local_port && !blocks_proxies;
        let spared = Route::of_nodes(&planner.from.cluster).filter(|_| keeps_proxies);
        Self { needs_detour: blocks_entrance || blocks_proxies, scope, front_is_in_the_way, spared }
    }
}

fn old_claims<'g>(group: &'g Group) -> impl Iterator<Item = &'g Claim> {
    group.running().flat_map(|program| &program.claims)
}

pub fn successor<'g>(group: &Group<'g>, old: &Program) -> Option<&'g Program> {
    group.wants.programs.iter().find(|new| new.has_runner_of(old))
}

fn keeps_holding(group: &Group) -> bool {
    old_claims(group).any(|old| group.wants.claims().any(|new| new.address == old.address))
}

fn disagree(old: &Group, new: &Group) -> bool {
    // Of a program that could not be read, nothing says that it differs.
    let mut claims = old.running().filter(|program| !program.partial).flat_map(|program| &program.claims);
    claims.any(|old| new.wants.claims().any(|new| new.address == old.address && !new.agrees_with(old)))
}

/// An earlier plan may have stopped between the old proxy and the new one.
fn has_lost_its_proxy(group: &Group) -> bool {
    group.is_observed
        && group.running().next().is_none()
        && group.has.programs.iter().any(|program| !program.listeners.is_empty() && program.claims.is_empty())
}

/// Whether a program that goes has a port or the config file that one that comes needs.
fn has_program_in_the_way(group: &Group) -> bool {
    let takes_config =
        group.wants.files.iter().any(|new| new.purpose == Purpose::ProxyConfig && group.has.file(&new.path).is_some());
    let coming = || group.wants.programs.iter().filter(|new| !group.has.programs.contains(new));
    group.running().any(|old| {
        coming().filter(|new| !new.has_runner_of(old)).any(|new| {
            let are_proxies = old.claims.is_empty() && new.claims.is_empty() && successor(group, old).is_none();
            old.listeners.iter().any(|old| new.listeners.iter().any(|new| old.overlaps(new)))
                || (are_proxies && (takes_config || old.partial))
        })
    })
}

impl<'p> Planner<'p> {
    fn staying(&self) -> impl Iterator<Item = &Group<'p>> + Clone {
        self.groups.iter().filter(|group| !group.leaves_early)
    }

    /// A holder that the new election no longer sends to would take the VIP too, so it stops while the others go on.
    fn send_deaf_holders_early(&mut self) {
        if !self.staying().any(keeps_holding) {
            return;
        }
        let is_deaf = |old: &Group| !keeps_holding(old) && self.groups.iter().any(|new| disagree(old, new));
        let deaf = self.hosts(is_deaf);
        self.groups.iter_mut().for_each(|group| group.leaves_early |= deaf.has(&group.hosts[0]));
    }

    fn vip_is_in_the_way(&self) -> bool {
        let (Some(vip), Some(old), Some(new)) =
            (self.from.cluster.vip(), &self.from.cluster.entrance, &self.to.cluster.entrance)
        else {
            return false;
        };
        // While the VIP answers, no test could tell whether DNS or the address leads to the new front.
        if self.to.cluster.front().is_some() {
            return new.address == Some(vip)
                || (new.domain.is_some() && (new.address.is_none() || new.domain == old.domain));
        }
        let is_kept = |group: &Group| !group.leaves_early && keeps_holding(group);
        // A new holder starts after the kept ones have learnt of it, unless its user data starts it.
        let comes_later = |new: &Group| !is_kept(new) && (new.is_old || !self.goal.has_user_data);
        let clashes =
            |old: &Group| self.groups.iter().any(|new| !(is_kept(old) && comes_later(new)) && disagree(old, new));
        let lets_go = |group: &Group| {
            group.running().any(|old| {
                old.claim_on(vip).is_some() && successor(group, old).is_some_and(|new| new.claim_on(vip).is_none())
            })
        };
        let is_one_daemon_set = self.has_old_objects && self.to.programs().any(Program::is_daemon_set);
        (new.address == Some(vip) && new.port != old.port)
            || (is_one_daemon_set && new.address != Some(vip))
            || self
                .staying()
                .any(|group| clashes(group) || lets_go(group) || (group.holds_vip() && self.loses_all_servers(group)))
    }

    fn front_is_in_the_way(&self) -> bool {
        let (Some(old), Some(new)) = (self.from.cluster.front(), &self.to.cluster.entrance) else { return false };
        let are_node_ports = old.kind == Entry::NodePort && new.kind == Entry::NodePort;
        let shares_node_port =
            self.from.listeners.iter().any(|old| self.to.listeners.iter().any(|new| old.overlaps(new)));
        let may_be_same_place = match (old.address, new.address) {
            (Some(old_address), Some(new_address)) => {
                old_address == new_address && (new.kind == Entry::Vip || old.port == new.port)
            }
            _ => self.to.cluster.front().is_some() && old.url == new.url && old.kind != Entry::External,
        };
        !self.keeps_front() && (may_be_same_place || (are_node_ports && shares_node_port))
    }

    /// Whether a node loses what serves its loopback while way is being made, and is not out of service then.
    fn proxy_leaves_early(&self, port: Port, scope: Option<Scope>) -> bool {
        self.groups.iter().filter(|group| group.is_joined && !group.fate.is_cycled()).any(|group| {
            let mut proxies = group.running().filter(|old| old.listeners.iter().any(|listener| listener.covers(port)));
            proxies.any(|old| group.leaves_early || (scope.is_some() && successor(group, old).is_none()))
        })
    }

    /// Whether something that is changed in place stops serving the API on a port that clients dial.
    fn port_closes(&self, port: Port) -> bool {
        let serves = |listeners: &[Listener], port: Port| {
            let serves_api =
                |listener: &Listener| [self.from, self.to].iter().any(|side| listener.serves_api(&side.cluster));
            listeners.iter().any(|listener| listener.covers(port) && serves_api(listener))
        };
        let closes = |group: &Group| {
            let stops_serving =
                |old: &Program| successor(group, old).is_some_and(|new| !new.partial && !serves(&new.listeners, port));
            group.running().any(|old| serves(&old.listeners, port) && stops_serving(old))
        };
        self.staying().any(closes)
            || (self.keeps_front() && serves(&self.from.listeners, port) && !serves(&self.to.listeners, port))
    }

    /// Whether the domain is to lead to a place that the old URL does not work with, or that cannot be tested first.
    fn domain_cannot_serve_both(&self) -> bool {
        let (Some(old), Some(new)) = (&self.from.cluster.entrance, &self.to.cluster.entrance) else { return false };
        let is_same_domain =
            old.domain.as_ref().zip(new.domain.as_ref()).is_some_and(|(old, new)| old.eq_ignore_ascii_case(new));
        let goes_to_dns = old.kind.is_on_hosts() && !new.kind.is_on_hosts();
        is_same_domain && (goes_to_dns || old.port != new.port)
    }

    fn is_replaced(&self, group: &Group, old: &Program) -> bool {
        match &old.runner {
            Runner::StaticPod { manifest, .. } => {
                group.wants.file(manifest).is_some_and(|new| !group.has_file(manifest, &new.sha256))
            }
            Runner::DaemonSet { .. } => self.groups.iter().any(Group::lacks_workload),
            Runner::Service { .. } => false,
        }
    }

    /// Whether the last holder stops, with nothing to serve meanwhile.
    fn loses_last_holder(&self) -> bool {
        let vip = self.from.cluster.vip();
        let holders: Vec<_> =
            self.staying().filter(|group| old_claims(group).any(|claim| Some(claim.address) == vip)).collect();
        match holders[..] {
            [] => vip.is_some(),
            [only] => {
                only.hosts.len() == 1 && only.running().any(|old| !old.claims.is_empty() && self.is_replaced(only, old))
            }
            _ => false,
        }
    }

    /// The same for a proxy's pod that is replaced.
    fn proxy_has_no_stand_in(&self) -> bool {
        let has_spare = |group: &Group| {
            let mut spares =
                self.goal.steps.iter().filter(|step| matches!(step.action, Action::StartSpareProxy { .. }));
            spares.any(|step| step.hosts.has(&group.hosts[0]))
        };
        self.staying().any(|group| {
            let mut proxies = group.running().filter(|old| old.claims.is_empty());
            proxies.any(|old| self.is_replaced(group, old) && !(old.shares_ports && has_spare(group)))
        })
    }

    /// Whether its proxy sends connections only to servers that are reset or moved. One that an earlier plan has joined need
    /// not be behind it yet.
    fn loses_all_servers(&self, group: &Group) -> bool {
        let is_leaving = |backend: &Server| {
            let address = backend.address.as_ref().and_then(|address| address.parse().ok());
            let mut leaving =
                self.groups.iter().filter(|group| group.fate.is_cycled()).filter_map(|group| group.old_server);
            address.is_some_and(|address| leaving.any(|server| server.has_address(address)))
        };
        let listeners = group.running().flat_map(|program| &program.listeners);
        listeners.filter(|listener| listener.serves_api(&self.from.cluster)).any(|listener| {
            let mut active = listener.servers.iter().filter(|server| !server.draining).peekable();
            active.peek().is_some() && active.all(is_leaving)
        })
    }

    /// Whether a server that is reset, moved or dead is dialled by others, or is the last that gets connections.
    fn needed_server_leaves(&self) -> bool {
        let leaving: Vec<_> =
            self.groups.iter().filter(|group| group.fate.is_cycled()).filter_map(|group| group.old_server).collect();
        let of_others = self
            .groups
            .iter()
            .filter(|group| !group.fate.is_cycled())
            .flat_map(|group| group.kubelet.iter().chain(&group.admin));
        let mut dialled = of_others.chain(&self.shared).filter_map(|dial| split_url(&dial.url).0.parse().ok());
        let is_silent = |address| self.from.survey.as_ref().is_some_and(|survey| survey.silent.contains(&address));
        let is_leaving = |address| leaving.iter().any(|server| server.has_address(address));
        let has_newcomer = self.groups.iter().any(|group| group.will_be_node && group.fate != Fate::Stays);
        let keeps_server = self.staying().any(|group| group.old_server.is_some_and(|server| !server.draining));
        dialled.any(|address| is_leaving(address) || (has_newcomer && is_silent(address)))
            || (!leaving.is_empty() && (!keeps_server || self.staying().any(|group| self.loses_all_servers(group))))
    }
}
