//! The whole job in order: scripts on hosts, steps off the hosts, and what a person must do.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::Serialize;

use super::chores::{Chores, Task};
use super::{Phase, Step, Target, When};
use crate::values::{HostName, HostSet};

/// The groups of steps that may make a host give the VIP up.
const VIP_GROUPS: [&str; 3] = ["prepare-vip", "vip", "removal"];

/// One part of the job. It starts only when the one before it has succeeded everywhere.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(flatten)]
    pub kind: RunKind,
    pub hosts: HostSet,
    /// How many of the hosts may be at it at once. Any number if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_parallel: Option<u32>,
    #[serde(flatten)]
    pub when: When,
}

/// What a run is.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum RunKind {
    /// Run each host's own script on it, as root, with `arguments`.
    Script { phase: Phase, arguments: Vec<String> },
    /// Carry out the plan's step of this id, for which no host has the credentials.
    Step { step: String, target: Target },
    /// Something that fairlead leaves to a person or an installer.
    Manual {
        task: Task,
        /// For a shell on each of the hosts, as root.
        #[serde(skip_serializing_if = "Option::is_none")]
        command: Option<String>,
        /// What to do and what to mind, for people.
        why: String,
    },
}

impl Run {
    pub fn new(kind: RunKind, hosts: HostSet) -> Self {
        Self { kind, hosts, max_parallel: None, when: When::Always }
    }

    pub fn one_at_a_time(self) -> Self {
        Self { max_parallel: Some(1), ..self }
    }

    fn script(phase: Phase, hosts: HostSet) -> Self {
        Self::new(RunKind::Script { phase, arguments: vec![phase.name().into()] }, hosts)
    }
}

pub fn runs(steps: &[Step], chores: &Chores, vip: Option<IpAddr>) -> Vec<Run> {
    let of_phase = |phase| {
        let mut runs = in_order(steps, phase);
        vip.inspect(|&vip| put_holder_last(&mut runs, steps, phase, vip));
        runs
    };
    let [prepare, joined, finish] = Phase::ALL.map(of_phase);
    [chores.first.clone(), prepare, chores.joining.clone(), joined, finish, chores.last.clone()].concat()
}

/// Where some work is among the steps. It sorts by its end, and then by its start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Extent {
    last: usize,
    first: usize,
    one_at_a_time: bool,
}

impl Extent {
    fn of(at: usize, step: &Step) -> Self {
        let first = if step.action.is_precondition() { usize::MAX } else { at };
        Self { last: at, first, one_at_a_time: step.max_parallel.is_some() }
    }

    fn include(&mut self, other: Self) {
        self.last = self.last.max(other.last);
        self.first = self.first.min(other.first);
        self.one_at_a_time |= other.one_at_a_time;
    }
}

fn in_order(steps: &[Step], phase: Phase) -> Vec<Run> {
    let mut runs = BTreeMap::new();
    // Most steps share a few lists of hosts, so each list is walked once, and not once for each step.
    let mut lists = BTreeMap::new();
    for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.phase == phase) {
        let extent = Extent::of(at, step);
        if step.runs_on_hosts() {
            lists.entry(step.hosts.as_ptr()).or_insert((&step.hosts, extent)).1.include(extent);
        } else {
            let kind = RunKind::Step { step: step.id.clone(), target: step.target };
            runs.insert(extent, Run::new(kind, HostSet::default()));
        }
    }
    let mut extents: Vec<_> =
        lists.values().flat_map(|&(hosts, extent)| hosts.iter().map(move |host| (host, extent))).collect();
    // This sort merges the lists, which are in order already.
    extents.sort_by_key(|&(host, _)| host);
    let mut groups: BTreeMap<_, Vec<HostName>> = BTreeMap::new();
    for of_host in extents.chunk_by(|left, right| left.0 == right.0) {
        let (host, mut whole) = of_host[0];
        of_host.iter().for_each(|&(_, extent)| whole.include(extent));
        groups.entry(whole).or_default().push(host.clone());
    }
    for (extent, hosts) in groups {
        let run = Run::script(phase, hosts.into_iter().collect());
        runs.insert(extent, if extent.one_at_a_time { run.one_at_a_time() } else { run });
    }
    runs.into_values().collect()
}

/// Only the hosts know which of them holds the VIP. So all that may hold it run twice, and in the first round the holder
/// passes. A bad change then stops before it reaches the holder, and a good one moves the VIP once.
fn put_holder_last(runs: &mut Vec<Run>, steps: &[Step], phase: Phase, vip: IpAddr) {
    let moves_vip =
        |step: &&Step| step.phase == phase && VIP_GROUPS.contains(&step.group.as_deref().unwrap_or_default());
    let holders = steps.iter().filter(moves_vip).fold(HostSet::default(), |all, step| all.union(&step.hosts));
    if holders.len() < 2 {
        return;
    }
    let mut end = 0;
    for (at, run) in runs.iter_mut().enumerate().filter(|(_, run)| run.hosts.overlaps(&holders)) {
        if let RunKind::Script { arguments, .. } = &mut run.kind {
            arguments.insert(0, format!("--unless-holding={vip}"));
            end = at + 1;
        }
    }
    runs.insert(end, Run::script(phase, holders).one_at_a_time());
}
