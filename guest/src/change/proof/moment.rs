//! The invariants at one point of a plan, at which each machine may be in any of several states.

use std::net::IpAddr;

use super::reach::{Caller, Loss, Place};
use super::world::{Facts, Machine, Shared, Side, Url};
use super::{Fault, Invariant, Proof, Subject};
use crate::state::installed::{Client, Program};
use crate::values::HostSet;

const ON_NODES: [Client; 4] = [Client::Kubelet, Client::KubeProxy, Client::NetworkPlugin, Client::Admin];

pub struct Moment<'m, 'w> {
    pub facts: &'m Facts<'w>,
    pub machines: Vec<&'m [Machine<'w>]>,
    pub shared: &'m [Shared<'w>],
    /// The samples that may claim an address at any time.
    pub claimants: Vec<usize>,
}

/// The clients that must reach the API: a bit for each, for each sample, and last for those on no host.
#[derive(Clone)]
pub struct Duties(Vec<u8>);

/// A client that may not reach the API.
pub struct Gap<'w> {
    /// Its sample, unless it runs on none.
    pub at: Option<usize>,
    pub client: Client,
    pub url: Url<'w>,
    pub loss: Loss,
}

impl Gap<'_> {
    pub fn in_words(&self, facts: &Facts) -> String {
        let place = self.at.map(|at| format!(" on {}", facts.samples[at].name)).unwrap_or_default();
        format!("{}{place} dials {}, and {}", self.client, self.url, self.loss)
    }
}

impl Duties {
    pub fn none(samples: usize) -> Self {
        Self(vec![0; samples + 1])
    }

    fn index(&self, at: Option<usize>) -> usize {
        at.unwrap_or(self.0.len() - 1)
    }

    pub fn has(&self, at: Option<usize>, client: Client) -> bool {
        self.0[self.index(at)] & (1 << client as u8) != 0
    }

    pub fn set(&mut self, at: Option<usize>, client: Client, is_due: bool) {
        let at = self.index(at);
        self.0[at] = self.0[at] & !(1 << client as u8) | (u8::from(is_due) << client as u8);
    }

    pub fn release(&mut self, at: usize) {
        self.0[at] = 0;
    }
}

impl<'m, 'w> Moment<'m, 'w> {
    pub fn new(facts: &'m Facts<'w>, machines: Vec<&'m [Machine<'w>]>, shared: &'m [Shared<'w>]) -> Self {
        let has_daemon_set = shared.iter().any(|shared| shared.daemon_sets != [false; 2]);
        let may_claim = |at: &usize| {
            let sample = &facts.samples[*at];
            (has_daemon_set && sample.old_server.or(sample.new_server).is_some())
                || sample.old.claims().chain(sample.new.claims()).next().is_some()
        };
        Self { facts, claimants: (0..machines.len()).filter(may_claim).collect(), machines, shared }
    }

    /// Calls `visit` with each client of a sample, or of none, in each state that it may be in.
    pub fn each_client(&self, at: Option<usize>, mut visit: impl FnMut(Client, Caller<'_, 'w>, Url<'w>)) {
        for shared in self.shared {
            let Some(at) = at else {
                let caller = Caller { home: None, shared, retries: false };
                let urls = [(Client::ClusterInfo, shared.cluster_info), (Client::Outside, shared.outside)];
                urls.into_iter().for_each(|(client, url)| url.into_iter().for_each(|url| visit(client, caller, url)));
                continue;
            };
            for state in self.machines[at].iter().filter(|state| state.is_joined) {
                let caller = Caller { home: Some((at, state)), shared, retries: false };
                let [written, read] = state.kubelet;
                let urls = [written, shared.kube_proxy, shared.plugin, state.admin];
                let urls = ON_NODES.into_iter().zip(urls).chain([(Client::Kubelet, read.filter(|_| read != written))]);
                urls.for_each(|(client, url)| url.into_iter().for_each(|url| visit(client, caller, url)));
            }
        }
    }

    /// A host that reads `cluster-info` maps a domain itself: to the VIP, or to any server.
    pub fn try_client(&self, client: Client, caller: Caller<'_, 'w>, url: Url) -> Result<(), Loss> {
        self.reach(caller, url).or_else(|loss| {
            let clusters = [Side::Old, Side::New].map(|side| &self.facts.side(side).cluster);
            let mappable = clusters
                .into_iter()
                .filter(|cluster| client == Client::ClusterInfo && url.ip.is_none() && cluster.front().is_none());
            let mut addresses = mappable.flat_map(|cluster| {
                cluster.vip().into_iter().chain(cluster.servers.iter().filter_map(|server| server.direct_address()))
            });
            if addresses.any(|address| self.reach_at(caller, url, Place::Address(address)).is_ok()) {
                Ok(())
            } else {
                Err(loss)
            }
        })
    }

    pub fn places(&self) -> impl Iterator<Item = Option<usize>> + use<> {
        (0..self.machines.len()).map(Some).chain([None])
    }

    /// The clients at `places` that do not reach the API, among those that `is_meant`.
    pub fn gaps(
        &self,
        places: impl Iterator<Item = Option<usize>>,
        is_meant: impl Fn(Option<usize>, Client) -> bool,
    ) -> Vec<Gap<'w>> {
        let mut gaps = Vec::new();
        for at in places {
            self.each_client(at, |client, caller, url| {
                if is_meant(at, client) {
                    gaps.extend(self.try_client(client, caller, url).err().map(|loss| Gap { at, client, url, loss }));
                }
            });
        }
        gaps
    }

    /// Fails if a sample may hold an address beside another holder, or runs two programs on one port.
    pub fn check_rivals(&self, at: usize, step: &str) -> Result<(), Fault> {
        let name = |at: usize| &self.facts.samples[at].name;
        for (shared, state) in
            self.shared.iter().flat_map(|shared| self.machines[at].iter().map(move |state| (shared, state)))
        {
            let programs = || state.all_programs(self.facts, at, shared).map(|(program, _)| program);
            for claim in programs().filter(|program| !program.partial).flat_map(|program| &program.claims) {
                let disagrees = |(other, _): (&Program, _)| {
                    !other.partial && other.claim_on(claim.address).is_some_and(|other| !other.agrees_with(claim))
                };
                let is_rival = |other: &usize| {
                    let is_stray =
                        |state: &Machine| state.strays.contains(&claim.address) && self.machines[*other].len() == 1;
                    *other != at
                        && self.machines[*other].iter().any(|state| {
                            is_stray(state) || state.all_programs(self.facts, *other, shared).any(disagrees)
                        })
                };
                let is_front = |side, is_there| {
                    is_there
                        && self
                            .facts
                            .side(side)
                            .cluster
                            .front()
                            .is_some_and(|front| front.address == Some(claim.address))
                };
                let rival = match self
                    .claimants
                    .iter()
                    .copied()
                    .find(|other| is_rival(other) && self.is_newcomer_to(at, claim.address, *other))
                {
                    Some(other) => Some(other),
                    None if is_front(Side::Old, shared.has_old_front) || is_front(Side::New, shared.has_new_front) => {
                        None
                    }
                    None => continue,
                };
                let other = rival.map_or("the balancer off the hosts".into(), |rival| name(rival).to_string());
                return Err(Fault::new(
                    Invariant::OneHolder,
                    step,
                    format!("{} and {other} may both hold {}", name(at), claim.address),
                )
                .on(self.facts, rival.into_iter().chain([at])));
            }
            for (index, program) in programs().enumerate() {
                let takes =
                    |port| state.server.is_some_and(|server| server.port == port && server.bind_address.is_none());
                let shares = |port| {
                    programs().skip(index + 1).any(|other| {
                        !other.has_runner_of(program) && other.listeners.iter().any(|other| other.covers(port))
                    })
                };
                if let Some(listener) =
                    program.listeners.iter().find(|listener| takes(listener.port) || shares(listener.port))
                {
                    return Err(Fault::new(
                        Invariant::Progress,
                        step,
                        format!("two programs on {} need port {}", name(at), listener.port),
                    )
                    .on(self.facts, [at]));
                }
            }
        }
        Ok(())
    }

    /// A fault that the hosts had from the start is not the plan's.
    fn is_newcomer_to(&self, at: usize, address: IpAddr, other: usize) -> bool {
        let [own, other] =
            [at, other].map(|at| self.facts.samples[at].old.claims().find(|claim| claim.address == address));
        own.zip(other).is_none_or(|(own, other)| own.agrees_with(other))
    }
}

impl<'p> Proof<'p> {
    /// The point between two runs.
    pub(super) fn now(&self) -> Moment<'_, 'p> {
        Moment::new(
            &self.facts,
            self.machines.iter().map(std::slice::from_ref).collect(),
            std::slice::from_ref(&self.shared),
        )
    }

    /// A client that reaches the API now must do so from here on.
    pub(super) fn take_on_duties(&mut self) {
        if self.facts.subject.is_teardown {
            return;
        }
        let (now, mut duties) = (self.now(), self.duties.clone());
        for at in now.places() {
            now.each_client(at, |client, caller, url| {
                let is_stale =
                    client == Client::Kubelet && caller.home.is_some_and(|(_, own)| own.kubelet[0] != own.kubelet[1]);
                if !duties.has(at, client) && !is_stale && now.try_client(client, caller, url).is_ok() {
                    duties.set(at, client, true);
                }
            });
        }
        self.duties = duties;
    }

    /// Checks every client between two runs.
    pub(super) fn check_now(&mut self, step: &str) -> Result<(), Fault> {
        let now = self.now();
        let gaps = now.gaps(now.places(), |at, client| self.duties.has(at, client));
        (0..self.machines.len()).try_for_each(|at| now.check_rivals(at, step))?;
        self.judge(gaps, step)?;
        self.take_on_duties();
        Ok(())
    }

    /// A gap is a fault, unless no plan could have moved its client.
    pub(super) fn judge(&mut self, gaps: Vec<Gap>, step: &str) -> Result<(), Fault> {
        for gap in gaps {
            let Gap { at, client, url, loss } = gap;
            let sample = at.map(|at| &self.facts.samples[at]);
            let is_pod = matches!(client, Client::KubeProxy | Client::NetworkPlugin);
            let Subject { from, to, .. } = self.facts.subject;
            let why = match sample {
                None if client == Client::Outside && to.dial(Client::Outside).is_none() => {
                    format!("{url} goes away, and no address takes its place. They must dial an API server itself.")
                }
                None if client == Client::Outside => {
                    format!(
                        "They lose the API at {url} from when the old balancer stops until the new one answers. No script can redirect them."
                    )
                }
                Some(sample) if sample.is_leaving && is_pod => {
                    "The host is leaving, and these dial what all the other nodes do. Drain it first.".into()
                }
                _ if self.facts.has_no_way_out() => {
                    "The balancer goes, and no server has an address that they could dial instead.".into()
                }
                // Only a new cluster's first pod is replaced in a first install.
                _ if loss == Loss::NoHolder
                    && from.cluster.entrance.is_none()
                    && to.cluster.servers.iter().filter(|server| !server.draining).count() == 1 =>
                {
                    "The only holder's pod is replaced, now that the cluster is up. That takes some seconds.".into()
                }
                _ => {
                    let invariant = if loss == Loss::NoHolder { Invariant::OneHolder } else { Invariant::Reach };
                    return Err(Fault::new(invariant, step, gap.in_words(&self.facts)).on(&self.facts, gap.at));
                }
            };
            if self.duties.has(at, client) {
                let hosts = sample.map_or_else(HostSet::default, |sample| sample.hosts.clone());
                self.interrupt(client, &hosts, step, &why);
                self.duties.set(at, client, false);
            }
        }
        Ok(())
    }
}
