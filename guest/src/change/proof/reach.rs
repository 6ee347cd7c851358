//! Whether a URL leads to an API server, whichever of its possible states each machine is in.

use std::net::{IpAddr, Ipv4Addr};

use super::Subject;
use super::moment::Moment;
use super::world::{Life, Machine, Shared, Side, Url};
use crate::state::Purpose;
use crate::state::installed::{Listener, Program, Server};
use crate::values::Port;

/// Where a name or an address leads.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Address(IpAddr),
    /// A front whose address the input does not tell.
    Front(Side),
    Nowhere,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    NothingListens,
    NoHolder,
    UnknownName,
    NotInCertificate,
}

/// One try to connect.
#[derive(Clone, Copy)]
pub struct Caller<'c, 'w> {
    /// The sample that it runs on, in the state in which that is. Absent outside the cluster.
    pub home: Option<(usize, &'c Machine<'w>)>,
    pub shared: &'c Shared<'w>,
    /// Whether it tries again and again, so that one server with the right certificate is enough.
    pub retries: bool,
}

impl<'w> Moment<'_, 'w> {
    pub fn resolve(&self, caller: Caller, url: Url) -> Place {
        let local = || (url.host == "localhost").then_some(Ipv4Addr::LOCALHOST.into());
        if let Some(address) = url.ip.or_else(|| caller.home?.1.address_of(url.host)).or_else(local) {
            return Place::Address(address);
        }
        let in_dns = |side| {
            let cluster = &self.facts.side(side).cluster;
            let entrance = cluster
                .entrance
                .as_ref()
                .filter(|_| cluster.domain().is_some_and(|domain| domain.eq_ignore_ascii_case(url.host)))?;
            entrance.address.map(Place::Address).or(cluster.front().map(|_| Place::Front(side)))
        };
        caller
            .shared
            .has_new_dns
            .then(|| in_dns(Side::New))
            .flatten()
            .or_else(|| in_dns(Side::Old))
            .unwrap_or(Place::Nowhere)
    }

    pub fn reach(&self, caller: Caller<'_, 'w>, url: Url) -> Result<(), Loss> {
        self.reach_at(caller, url, self.resolve(caller, url))
    }

    pub fn reach_at(&self, caller: Caller<'_, 'w>, url: Url, place: Place) -> Result<(), Loss> {
        let answers = match place {
            Place::Nowhere => return Err(Loss::UnknownName),
            Place::Front(side) => self.front_answers(caller, side, url.port),
            Place::Address(address) if address.is_loopback() => {
                caller.home.is_some_and(|(at, own)| self.serves(caller, at, own, address, url.port))
            }
            Place::Address(address) => self.address_answers(caller, address, url.port)?,
        };
        if !answers {
            return Err(Loss::NothingListens);
        }
        if self.facts.new_names.contains(&url.host) && !self.has_new_names(caller) {
            Err(Loss::NotInCertificate)
        } else {
            Ok(())
        }
    }

    /// The states that a sample may be in. The caller knows its own.
    fn states<'a>(&'a self, caller: Caller<'a, 'w>, at: usize) -> &'a [Machine<'w>] {
        caller.home.filter(|(own, _)| *own == at).map_or(self.machines[at], |(_, own)| std::slice::from_ref(own))
    }

    fn has_new_names(&self, caller: Caller<'_, 'w>) -> bool {
        let lasting = (0..self.machines.len())
            .filter(|&at| self.facts.samples[at].new_server.is_some())
            .map(|at| self.states(caller, at));
        let mut servers = lasting.filter(|states| states.iter().any(|state| state.server.is_some()));
        let has_them = |states: &[Machine]| states.iter().all(|state| state.has_new_names);
        if caller.retries { servers.any(has_them) } else { servers.all(has_them) }
    }

    fn address_answers(&self, caller: Caller<'_, 'w>, address: IpAddr, port: Port) -> Result<bool, Loss> {
        let mut servers = self.facts.servers_at.get(&address).into_iter().flatten();
        let is_served = |&at: &usize| {
            let serves = |state| Machine::has_address(state, address) && self.serves(caller, at, state, address, port);
            self.states(caller, at).iter().all(serves)
        };
        let is_front = |side| self.facts.side(side).cluster.front().is_some_and(|front| front.address == Some(address));
        if servers.any(is_served)
            || [Side::Old, Side::New].into_iter().any(|side| is_front(side) && self.front_answers(caller, side, port))
        {
            return Ok(true);
        }
        if self.facts.servers_at.contains_key(&address) {
            return Ok(false);
        }
        self.vip_answers(caller, address, port)
    }

    /// Some host must be sure to claim it, and every host that may claim it must serve.
    fn vip_answers(&self, caller: Caller<'_, 'w>, vip: IpAddr, port: Port) -> Result<bool, Loss> {
        let mut has_holder = false;
        for at in self.claimants.iter().copied() {
            let mut always_claims = true;
            for state in self.states(caller, at) {
                let lives = state
                    .all_programs(self.facts, at, caller.shared)
                    .filter(|(program, _)| program.claim_on(vip).is_some());
                let (may_claim, claims) =
                    lives.fold((false, false), |(_, claims), (_, life)| (true, claims || life == Life::Running));
                let serves = may_claim && self.serves(caller, at, state, vip, port);
                if may_claim && !serves && !self.fails_its_check(at, state, port) {
                    return Ok(false);
                }
                always_claims &= claims && serves;
            }
            has_holder |= always_claims;
        }
        if has_holder { Ok(true) } else { Err(Loss::NoHolder) }
    }

    /// The check script of a host that is to run a supervisor keeps it from the VIP until it does.
    fn fails_its_check(&self, at: usize, state: &Machine, port: Port) -> bool {
        let sample = &self.facts.samples[at];
        self.is_supervisor(port)
            && state.server.is_none()
            && sample.new_server.is_some()
            && sample.new.files.iter().any(|file| file.purpose == Purpose::CheckScript)
    }

    fn is_supervisor(&self, port: Port) -> bool {
        self.facts.subject.to.cluster.distribution.supervisor.is_some_and(|supervisor| supervisor.port == port)
    }

    fn serves(&self, caller: Caller<'_, 'w>, at: usize, state: &Machine<'w>, address: IpAddr, port: Port) -> bool {
        let is_bound =
            |bound: &String| bound.parse().map_or(true, |bound: IpAddr| bound == address || bound.is_unspecified());
        let forwards = |program: &Program| {
            let mut listeners = program.listeners.iter().filter(|listener| listener.covers(port));
            // Of a proxy whose config is not known, the best is assumed: the plan must then keep it.
            (program.partial && program.claims.is_empty() && program.listeners.is_empty())
                || listeners
                    .any(|listener| listener.addresses.iter().any(is_bound) && self.has_backend(caller, listener, port))
        };
        self.is_server(state, address, port)
            || state
                .all_programs(self.facts, at, caller.shared)
                .any(|(program, life)| life == Life::Running && forwards(program))
    }

    fn is_server(&self, state: &Machine, address: IpAddr, port: Port) -> bool {
        state.server.is_some_and(|server| {
            self.is_supervisor(port)
                || (server.port == port && server.bind_address.is_none_or(|bound| bound == address))
        })
    }

    /// A proxy's health checks pass over the servers that are down.
    fn has_backend(&self, caller: Caller<'_, 'w>, listener: &Listener, port: Port) -> bool {
        let is_up = |backend: &Server| {
            let address = backend.address.as_ref().and_then(|address| address.parse().ok());
            match address.and_then(|address| Some((address, self.facts.servers_at.get(&address)?))) {
                Some((address, servers)) => servers.iter().any(|&at| {
                    let is_there = |state| {
                        Machine::has_address(state, address)
                            && self.is_server(state, address, backend.port.unwrap_or(port))
                    };
                    self.states(caller, at).iter().all(is_there)
                }),
                // A name, a provider's tag, or an address that the input does not tell: any of the servers.
                None => self.has_server(caller),
            }
        };
        let Subject { from, to, .. } = self.facts.subject;
        [from, to].iter().any(|side| listener.serves_api(&side.cluster))
            && listener.servers.iter().any(|backend| !backend.draining && is_up(backend))
    }

    fn has_server(&self, caller: Caller<'_, 'w>) -> bool {
        (0..self.machines.len()).any(|at| self.states(caller, at).iter().all(|state| state.server.is_some()))
    }

    fn front_answers(&self, caller: Caller<'_, 'w>, side: Side, port: Port) -> bool {
        let (shared, subject) = (caller.shared, self.facts.subject);
        // A front that is changed in place goes on answering at its old address.
        let is_kept = subject.from.cluster.kind() == subject.to.cluster.kind();
        let serves = |side| {
            let installed = self.facts.side(side);
            match installed.listeners.iter().find(|listener| listener.covers(port) && !listener.servers.is_empty()) {
                Some(listener) => self.has_backend(caller, listener, port),
                // The endpoint may be a further balancer, in front of the node port.
                None => {
                    installed.cluster.front().is_some_and(|front| front.port == port || self.is_supervisor(port))
                        && self.has_server(caller)
                }
            }
        };
        let is_there = |side| if side == Side::Old { shared.has_old_front } else { shared.has_new_front };
        let other = if side == Side::Old { Side::New } else { Side::Old };
        (is_there(side) && serves(side)) || (is_kept && is_there(other) && serves(other))
    }
}

impl Machine<'_> {
    /// A server whose address only one of the two states tells has it in both.
    fn has_address(&self, address: IpAddr) -> bool {
        self.server.is_some_and(|server| server.has_address(address) || server.address.is_none())
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::NothingListens => "no API server answers there",
            Self::NoHolder => "no host is sure to hold that address",
            Self::UnknownName => "that name leads nowhere",
            Self::NotInCertificate => "a server's certificate lacks that name",
        })
    }
}
