//! What the proof sees between two runs, for a host that draws it.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::moment::Moment;
use super::reach::{Caller, Place};
use super::world::{Facts, Side, Url};
use super::{Fault, Proof, Subject};
use crate::response::{Route, RouteClient, Stage, Way};
use crate::state::installed::Client;

/// One before the first run, and one after each.
pub fn stages(subject: Subject) -> Result<Vec<Stage>, Fault> {
    let (mut proof, count) = (Proof::new(Facts::new(subject), false), subject.runs.len() + 1);
    let mut stages = vec![proof.stage()];
    proof.play(|proof, runs_left| {
        let stage = proof.stage();
        stages.resize(count - runs_left - 1, Stage { is_ahead: true, interruptions: Vec::new(), ..stage.clone() });
        stages.push(stage);
    })?;
    // The proof stops where a provider must answer first.
    let last = Stage { interruptions: Vec::new(), ..stages[stages.len() - 1].clone() };
    stages.resize(count, last);
    Ok(stages)
}

/// What the clients of one route have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Destination {
    through: Way,
    dials: String,
    address: Option<IpAddr>,
    fault: Option<String>,
}

impl Proof<'_> {
    /// Takes the interruptions that were noted since the last one.
    fn stage(&mut self) -> Stage {
        let interruptions = std::mem::take(&mut self.interruptions);
        let now = self.now();
        let mut routes: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for at in now.places() {
            // What a running kubelet has read comes after what its kubeconfig says, and takes its place.
            let mut own = BTreeMap::new();
            now.each_client(at, |client, caller, url| drop(own.insert(client, now.destination(client, caller, url))));
            for (client, destination) in own {
                routes.entry(destination).or_default().entry(client).or_default().extend(at);
            }
        }
        let route = |(Destination { through, dials, address, fault }, clients): (_, BTreeMap<_, Vec<_>>)| {
            let clients = clients.into_iter().map(|(client, at)| RouteClient { client, hosts: now.facts.hosts(at) });
            let hosts = address.map(|address| now.facts.hosts(now.answering(address))).unwrap_or_default();
            Route { dials, through, hosts, clients: clients.collect(), address, fault }
        };
        let servers = now.facts.hosts((0..self.machines.len()).filter(|&at| self.machines[at].server.is_some()));
        Stage { routes: routes.into_iter().map(route).collect(), servers, interruptions, is_ahead: false }
    }
}

impl<'w> Moment<'_, 'w> {
    fn destination(&self, client: Client, caller: Caller<'_, 'w>, url: Url) -> Destination {
        let own_server = caller.home.and_then(|(_, own)| own.server).filter(|server| server.port == url.port);
        let is_front = |address| {
            let has_it =
                |side| self.facts.side(side).cluster.front().is_some_and(|front| front.address == Some(address));
            (caller.shared.has_old_front && has_it(Side::Old)) || (caller.shared.has_new_front && has_it(Side::New))
        };
        let (through, address) = match self.resolve(caller, url) {
            Place::Nowhere => (Way::Unmapped, None),
            Place::Front(_) => (Way::OffHosts, None),
            Place::Address(ip) if own_server.is_some_and(|own| ip.is_loopback() || own.has_address(ip)) => {
                (Way::OwnServer, None)
            }
            Place::Address(ip) if ip.is_loopback() => (Way::LocalProxy, None),
            Place::Address(ip) if self.facts.servers_at.contains_key(&ip) => (Way::Server, Some(ip)),
            Place::Address(ip) if is_front(ip) && self.answering(ip).is_empty() => (Way::OffHosts, Some(ip)),
            Place::Address(ip) => (Way::Vip, Some(ip)),
        };
        let fault = self.try_client(client, caller, url).err().map(|loss| loss.to_string());
        Destination { through, dials: url.to_string(), address, fault }
    }

    /// The samples that have an address, or may hold it.
    fn answering(&self, address: IpAddr) -> Vec<usize> {
        let may_hold = |at: &usize| {
            let mut programs = self.machines[*at][0].all_programs(self.facts, *at, &self.shared[0]);
            programs.any(|(program, _)| program.claim_on(address).is_some())
        };
        let holders = || self.claimants.iter().copied().filter(may_hold).collect();
        self.facts.servers_at.get(&address).cloned().unwrap_or_else(holders)
    }
}
