//! Plans the way from one [`Installed`] to another. It makes before it breaks, and where the old and the new cannot exist
//! together, the clients take a detour: they dial one API server, the anchor, until the new balancer works.
//!
//! docs/changes.md describes the order of the stages.

mod expectations;
mod front;
mod groups;
mod manual_runs;
mod membership;
mod node_clients;
mod obstacles;
mod removal;
mod schedule;
mod shared_clients;
mod start;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::order::Order;
use crate::plan::{Plan, Route};
use crate::state::installed::Dial;
use crate::state::{ApiServer, Artifact, Installed, Phase, Run, Step, Target};
use crate::values::{HostName, HostSet};
use groups::{Fate, Group};
use obstacles::Obstacles;
use removal::Scope;
use schedule::Part;

/// What a plan is to bring about.
pub struct Goal<'g> {
    pub installed: &'g Installed,
    pub artifacts: &'g [Artifact],
    /// The steps that start its balancer where there is none.
    pub steps: &'g [Step],
    /// The host that starts a new cluster.
    pub init_host: Option<&'g HostName>,
    /// The server that changes the cluster's objects.
    pub first_server: Option<&'g HostName>,
    /// Whether that server is known to be in the cluster, or to start it.
    pub is_first_server_known: bool,
    /// The hosts to take out of the cluster.
    pub absent: HostSet,
    pub has_user_data: bool,
    /// Whether a program follows the runs. It takes servers and holders one at a time, and workers in batches.
    pub is_for_runner: bool,
    /// Whether the cluster is going away, so that no client matters and no API can be asked.
    pub is_teardown: bool,
}

pub struct Planned {
    pub steps: Vec<Step>,
    pub runs: Vec<Run>,
    /// Hosts whose scripts must not wait for them to join: they never do, or are on their way out.
    pub outsiders: HostSet,
}

/// Why there is no plan.
pub enum Refusal {
    /// A detour is needed, and no server has an address to dial.
    NoAnchor,
    /// The only server is to change its address or its port.
    OnlyServerMoves,
    OtherDistribution,
    /// The old pods are in this folder, and the new ones in another. kubelet looks in only one.
    OtherPodFolder(String),
    /// The new balancer has neither an address nor a domain.
    NoEndpoint,
}

struct Planner<'p> {
    from: &'p Installed,
    to: &'p Installed,
    goal: &'p Goal<'p>,
    /// The hosts, with what they have after the steps so far.
    groups: Vec<Group<'p>>,
    /// What the clients that the whole cluster shares dial after the steps so far.
    shared: Vec<Dial>,
    /// The way through the nodes' own proxies, while a detour goes only around the shared address.
    spared: Option<Route>,
    /// Whether a name in `/etc/hosts` has changed under running pods, which have a copy of that file.
    has_remapped: bool,
    /// Whether the objects of the old DaemonSet are still there.
    has_old_objects: bool,
    plan: Plan,
    parts: Vec<Part>,
    unions: RefCell<BTreeMap<Vec<bool>, HostSet>>,
}

pub fn plan(from: &Installed, goal: &Goal, batches_workers: bool) -> Result<Planned, Refusal> {
    let to = goal.installed;
    if from.cluster.distribution != to.cluster.distribution {
        return Err(Refusal::OtherDistribution);
    }
    if let Some(folder) = other_pod_folder(from, to) {
        return Err(Refusal::OtherPodFolder(folder.into()));
    }
    let mut planner = Planner {
        from,
        to,
        goal,
        groups: groups::of(from, to),
        shared: from.clients.clone(),
        spared: None,
        has_remapped: false,
        has_old_objects: from.programs().any(|program| program.is_daemon_set())
            || from.objects.iter().any(|object| object.target == Target::Cluster),
        plan: Plan::default(),
        parts: Vec::new(),
        unions: RefCell::default(),
    };
    if to.cluster.entrance.is_some() {
        planner.change()?
    } else {
        planner.remove()?
    }
    Ok(planner.into_planned(batches_workers))
}

fn other_pod_folder<'f>(from: &'f Installed, to: &'f Installed) -> Option<&'f str> {
    let folders = |side: &'f Installed| {
        let running = side.programs().filter(|program| !program.is_doubtful);
        running.filter_map(|program| Some(program.manifest()?.rsplit_once('/')?.0))
    };
    let wanted = folders(to).next()?;
    folders(from).find(|folder| *folder != wanted)
}

impl<'p> Planner<'p> {
    fn change(&mut self) -> Result<(), Refusal> {
        if self.must_wait_for_new_front() {
            self.change_front(Phase::Prepare, |_| true);
            return Ok(());
        }
        if self.to.cluster.url().is_none() && self.from.cluster.url().is_some() && !self.keeps_front() {
            return Err(Refusal::NoEndpoint);
        }
        let obstacles = Obstacles::find(self);
        let anchor = self.anchor();
        let detour = obstacles.needs_detour.then(|| anchor.ok_or(Refusal::NoAnchor)).transpose()?;

        if detour.is_none() {
            self.boot();
        }
        self.reissue_certificates();
        self.spared.clone_from(&obstacles.spared);
        self.make_way(&obstacles, anchor, detour)?;
        self.spared = None;
        if obstacles.front_is_in_the_way {
            self.remove_front(Phase::Prepare, true);
        }
        if detour.is_some() {
            self.boot();
        }
        // A front that loses all of its servers keeps them until the new ones have joined.
        let is_front_late = self.keeps_front() && detour.is_none() && !self.keeps_an_active_server();
        if !self.change_front(Phase::Prepare, |step| !is_front_late || !step.hosts.is_empty()) {
            return Ok(());
        }
        self.change_members(anchor, detour.is_some())?;
        if is_front_late && !self.change_front(Phase::Joined, |step| step.hosts.is_empty()) {
            return Ok(());
        }
        self.bring_up_and_return(&obstacles);
        self.clear_away(&obstacles);
        Ok(())
    }

    /// The phases up to `prepare`: whatever must happen before hosts join, and before the new balancer starts.
    fn make_way(
        &mut self,
        obstacles: &Obstacles,
        anchor: Option<&'p ApiServer>,
        detour: Option<&ApiServer>,
    ) -> Result<(), Refusal> {
        let early = self.hosts(|group| group.leaves_early);
        let must_bypass = self.groups.iter().any(|group| group.leaves_early && group.fate.is_cycled());
        let bypass = if must_bypass { Some(anchor.ok_or(Refusal::NoAnchor)?) } else { detour };
        let stops_holders = obstacles.scope.is_some() || !early.is_empty();
        let is_shared_first =
            detour.is_some_and(|anchor| stops_holders && self.move_shared_before(Phase::Prepare, anchor));
        self.phase(Phase::Prepare, |planner| {
            planner.check_before_changing(detour.is_some());
            planner.give_new_names();
            if let Some(anchor) = detour.filter(|_| !is_shared_first) {
                planner.send_shared_to(Phase::Prepare, "bypass-", anchor);
            }
            if let Some(anchor) = bypass {
                planner.send_nodes_to(Phase::Prepare, "bypass-", anchor, |group| {
                    detour.is_some() || group.fate.is_cycled()
                });
            }
            let waves = planner.waves_of_leaving(detour.filter(|_| !is_shared_first));
            planner.take_off(Phase::Prepare, "early-", |group| match obstacles.scope {
                _ if early.has(&group.hosts[0]) => Some(Scope::Everything),
                scope => scope,
            });
            planner.exclude_in_advance();
            planner.prepare_newcomers(anchor, detour.is_some());
            waves
        });
        Ok(())
    }

    /// The phase `joined`: the new balancer starts, and each node goes to it.
    fn bring_up_and_return(&mut self, obstacles: &Obstacles) {
        self.announce_front(obstacles.front_is_in_the_way || obstacles.scope.is_some());
        self.phase(Phase::Joined, |planner| {
            let waves = planner.waves_of_starting();
            let start = planner.plan.steps.len();
            planner.start_programs();
            planner.send_nodes_to_balancer();
            planner.plan.steps[start..]
                .order_by_key(|step| !(step.action.is_precondition() && step.when.is_known_at_start()));
            planner.see_off_departing();
            waves
        });
    }

    /// The phase `finish`: the last clients move, and what they needed until then goes.
    fn clear_away(&mut self, obstacles: &Obstacles) {
        self.announce_endpoint();
        self.phase(Phase::Finish, |planner| {
            let first = planner.send_shared_to_balancer();
            planner.take_off(Phase::Finish, "old-", |_| Some(Scope::Unwanted));
            planner.forget_old_names(Phase::Finish);
            vec![first]
        });
        if !obstacles.front_is_in_the_way {
            self.remove_front(Phase::Finish, false);
        }
        self.retire();
    }

    /// With no new balancer, the detour is where the clients stay.
    fn remove(&mut self) -> Result<(), Refusal> {
        let anchor = match self.from.cluster.front().filter(|_| self.from.cluster.is_off_hosts()) {
            _ if self.goal.is_teardown => None,
            Some(front) => self.anchor().filter(|_| front.url.is_some() && !self.from.objects.is_empty()),
            None => Some(self.anchor().ok_or(Refusal::NoAnchor)?),
        };
        let is_shared_first = anchor.is_some_and(|anchor| self.move_shared_before(Phase::Joined, anchor));
        self.phase(Phase::Joined, |planner| {
            if let Some(anchor) = anchor {
                if !is_shared_first {
                    planner.send_shared_to(Phase::Joined, "bypass-", anchor);
                }
                planner.send_nodes_to(Phase::Joined, "bypass-", anchor, |_| true);
            }
            let waves = planner.waves_of_leaving(anchor.filter(|_| !is_shared_first));
            planner.take_off(Phase::Joined, "", |_| Some(Scope::Everything));
            if planner.goal.is_teardown {
                planner.forget_old_names(Phase::Joined);
            }
            planner.put_back(|_| true, true);
            waves
        });
        self.remove_front(Phase::Joined, false);
        Ok(())
    }

    /// The shared clients leave in the anchor's own run of `phase`, which comes first. If the anchor may hold the VIP, it
    /// must go last instead, so they leave in the phase before. Tells whether they have.
    fn move_shared_before(&mut self, phase: Phase, anchor: &ApiServer) -> bool {
        let is_holder = self.hosts(|group| group.has.claims().next().is_some()).has(&anchor.host);
        if !is_holder && !self.has_old_objects {
            return false;
        }
        let earlier = if phase == Phase::Joined { Phase::Prepare } else { Phase::Detour };
        self.phase(earlier, |planner| {
            planner.send_shared_to(earlier, "bypass-", anchor);
            Vec::new()
        });
        true
    }

    /// The old server that stays longest.
    fn anchor(&self) -> Option<&'p ApiServer> {
        let rank = |group: &&Group| {
            let is_draining = group.old_server.into_iter().chain(group.new_server).any(|server| server.draining);
            (
                group.fate.is_cycled(),
                group.fate == Fate::Departs,
                is_draining,
                Some(&group.hosts[0]) != self.goal.first_server,
                group.hosts[0].clone(),
            )
        };
        let has_address = |group: &&Group| group.old_server.is_some_and(|server| server.direct_address().is_some());
        self.groups.iter().filter(has_address).min_by_key(rank)?.old_server
    }

    /// A server that is there in the end.
    fn lasting_server(&self, except: Option<&HostName>) -> Option<&'p ApiServer> {
        let servers = self
            .to
            .cluster
            .servers
            .iter()
            .filter(|server| server.direct_address().is_some() && Some(&server.host) != except);
        servers.min_by_key(|server| (server.draining, Some(&server.host) != self.goal.first_server))
    }

    fn keeps_an_active_server(&self) -> bool {
        let is_active = |server: Option<&ApiServer>| server.is_some_and(|server| !server.draining);
        self.groups
            .iter()
            .any(|group| group.fate == Fate::Stays && is_active(group.old_server) && is_active(group.new_server))
    }

    /// Whether no balancer is known to be there, so that any host may be a new one.
    fn is_first_install(&self) -> bool {
        self.from.cluster.entrance.is_none()
    }

    /// Whether clients reach the new balancer in another way than the old one.
    fn endpoint_moves(&self) -> bool {
        let (Some(old), Some(new)) = (&self.from.cluster.entrance, &self.to.cluster.entrance) else { return false };
        let is_unknown = self.keeps_front() && (old.url.is_none() || new.url.is_none());
        !is_unknown
            && (Route::balanced(&self.from.cluster) != Route::balanced(&self.to.cluster) || old.address != new.address)
    }

    fn hosts(&self, is_meant: impl Fn(&Group<'p>) -> bool) -> HostSet {
        self.hosts_of(self.groups.iter().map(is_meant).collect())
    }

    /// The hosts of the groups that are `chosen`. Steps that share a list keep a large plan cheap.
    fn hosts_of(&self, chosen: Vec<bool>) -> HostSet {
        let union = |chosen: &Vec<bool>| {
            let groups = self.groups.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(group, _)| group);
            if self.groups.iter().map(|group| group.will_be_node).eq(chosen.iter().copied()) {
                return self.to.cluster.nodes.clone();
            }
            HostSet::union_of(&groups.map(|group| group.hosts.clone()).collect::<Vec<_>>())
        };
        self.unions.borrow_mut().entry(chosen).or_insert_with_key(union).clone()
    }
}
