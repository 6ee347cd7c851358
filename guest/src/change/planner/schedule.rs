//! Puts the phases, the steps off the hosts and the manual tasks in one order, and turns that into runs.

use std::net::IpAddr;

use super::expectations::Expectation;
use super::groups::{Fate, Group};
use super::removal::REMOVAL_GROUP;
use super::{Planned, Planner};
use crate::plan::{EARLY_VIP_GROUP, VIP_GROUP};
use crate::state::installed::Program;
use crate::state::{ApiServer, Installed, Phase, Purpose, Run, RunKind, Step};
use crate::values::{HostName, HostSet};

pub enum Part {
    /// A phase of the scripts. Each wave ends before the next starts, and the hosts that are in none go last. The VIP
    /// comes with the hosts that may hold it.
    Scripts {
        phase: Phase,
        waves: Vec<HostSet>,
        vip: Option<(IpAddr, HostSet)>,
    },
    Run(Run),
}

impl Planner<'_> {
    /// Adds a phase. `add_steps` gives its waves.
    pub(super) fn phase(&mut self, phase: Phase, add_steps: impl FnOnce(&mut Self) -> Vec<HostSet>) {
        let start = self.plan.steps.len();
        let before = if self.knows_state() { self.groups.iter().map(Expectation::of).collect() } else { Vec::new() };
        let held = self.groups.iter().flat_map(|group| group.has.claims()).next().map(|claim| claim.address);
        // In a new cluster, a DaemonSet is on every server that joins, until a label keeps it off.
        let is_on_all = self.is_first_install() && self.to.programs().any(Program::is_daemon_set);
        let holders = self.hosts(|group| {
            group.has.claims().next().is_some() || group.will_hold_vip() || (is_on_all && group.new_server.is_some())
        });
        let waves = add_steps(self);
        self.insist_on_state(phase, start, &before);
        self.parts.push(Part::Scripts { phase, waves, vip: held.or(self.to.cluster.vip()).map(|vip| (vip, holders)) });
    }

    pub(super) fn add_runs(&mut self, runs: impl IntoIterator<Item = Run>) {
        self.parts.extend(runs.into_iter().map(Part::Run));
    }

    pub(super) fn add_off_hosts(&mut self, step: Step) {
        self.add_runs([Run::new(RunKind::Step { step: step.id.clone(), target: step.target }, HostSet::default())]);
        self.plan.add(step);
    }

    /// Those that dial the VIP leave it before those that hold it. `first` moves the shared clients before all that.
    pub(super) fn waves_of_leaving(&self, first: Option<&ApiServer>) -> Vec<HostSet> {
        let first = first.map(|server| HostSet::one(&server.host)).unwrap_or_default();
        let may_hold = |group: &Group| group.has.claims().next().is_some();
        vec![
            first,
            self.hosts(|group| group.old_server.is_some() && !may_hold(group)),
            self.hosts(|group| !may_hold(group)),
            self.hosts(|group| !group.holds_vip()),
            // A server would apply its file again after another had deleted the objects.
            self.hosts(|group| {
                group.has.files.iter().any(|file| file.purpose == Purpose::Workload && !file.sha256.is_empty())
            }),
            self.hosts(|group| group.is_joined),
        ]
    }

    /// What is dialled starts before those that dial it. Old holders learn of new ones before those start.
    pub(super) fn waves_of_starting(&self) -> Vec<HostSet> {
        let servers = self.to.cluster.server_hosts();
        // Until the servers of k3s or RKE2 have the new names, nobody can test the balancer.
        let early = if self.servers_test_last() { servers.clone() } else { HostSet::default() };
        let kept_holders = self.hosts(|group| group.holds_vip() && group.will_hold_vip());
        vec![
            self.hosts(Group::lacks_workload),
            early.intersection(&kept_holders),
            early,
            kept_holders,
            self.hosts(Group::will_hold_vip),
            servers,
            self.hosts(|group| group.fate != Fate::Departs),
            self.hosts(|group| !group.holds_vip()),
        ]
    }

    pub(super) fn into_planned(self, batches_workers: bool) -> Planned {
        let has_to_prepare = |group: &Group| {
            self.plan.steps.iter().any(|step| step.phase == Phase::Prepare && step.hosts.has(&group.hosts[0]))
        };
        let outsiders = self.hosts(|group| {
            group.fate == Fate::Departs || !(group.will_be_node || (self.is_first_install() && has_to_prepare(group)))
        });
        let workers = self.goal.is_for_runner.then(|| {
            let is_special = |side: &Installed, host: &HostName| {
                side.cluster.server(host).is_some() || side.setup_of(host).claims().next().is_some()
            };
            self.hosts(|group| {
                batches_workers && ![self.from, self.to].iter().any(|side| is_special(side, &group.hosts[0]))
            })
        });
        let (steps, mut runs) = (self.plan.into_steps(), Vec::new());
        for part in self.parts {
            match part {
                Part::Run(run) => runs.push(run),
                Part::Scripts { phase, waves, vip } => {
                    runs.extend(script_runs(&steps, phase, &waves, vip.as_ref(), workers.as_ref()))
                }
            }
        }
        Planned { steps, runs, outsiders }
    }
}

/// With `workers`, those go in any order and all other hosts one at a time.
fn script_runs(
    steps: &[Step],
    phase: Phase,
    waves: &[HostSet],
    vip: Option<&(IpAddr, HostSet)>,
    workers: Option<&HostSet>,
) -> Vec<Run> {
    let steps: Vec<_> = steps.iter().filter(|step| step.phase == phase && step.runs_on_hosts()).collect();
    let hosts_of = |is_meant: &dyn Fn(&Step) -> bool| {
        HostSet::union_of(
            &steps.iter().filter(|step| is_meant(step)).map(|step| step.hosts.clone()).collect::<Vec<_>>(),
        )
    };
    let may_move_vip = |step: &Step| {
        step.group.as_deref().is_some_and(|group| [EARLY_VIP_GROUP, VIP_GROUP, REMOVAL_GROUP].contains(&group))
    };
    let (mut left, careful, moving) =
        (hosts_of(&|_| true), hosts_of(&|step| step.max_parallel.is_some()), hosts_of(&may_move_vip));
    let mut runs = Vec::new();
    for wave in waves.iter().map(Some).chain([None]) {
        let hosts = wave.map_or_else(|| left.clone(), |wave| left.intersection(wave));
        left = left.without(&hosts);
        let batch = workers.map(|workers| hosts.intersection(workers)).unwrap_or_default();
        let hosts = hosts.without(&batch);
        runs.extend((!batch.is_empty()).then(|| Run::script(phase, batch)));
        if hosts.is_empty() {
            continue;
        }
        let is_careful = workers.is_some() || hosts.overlaps(&careful);
        let vip = vip
            .filter(|_| hosts.intersection(&moving).len() > 1)
            .map(|(vip, holders)| (*vip, holders.intersection(&hosts)));
        let run = if is_careful { Run::script(phase, hosts).one_at_a_time() } else { Run::script(phase, hosts) };
        // Only the hosts know which of them holds the VIP. So all that may hold it run twice, and in the first round the
        // holder passes. A bad change then stops before it reaches the holder, and a good one moves the VIP once.
        match vip.filter(|(_, holders)| holders.len() > 1) {
            Some((vip, holders)) => runs.extend([run.unless_holding(vip), Run::script(phase, holders).one_at_a_time()]),
            None => runs.push(run),
        }
    }
    runs
}
