//! The whole job in order: scripts on hosts, steps off the hosts, and what a person must do.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::Serialize;

use super::manual_runs::{ManualRuns, Task};
use crate::state::{Phase, Step, Target, When};
use crate::values::HostSet;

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

pub fn runs(steps: &[Step], manual_runs: &ManualRuns, vip: Option<IpAddr>) -> Vec<Run> {
    let of_phase = |phase| {
        let mut runs = in_order(steps, phase);
        vip.inspect(|&vip| put_holder_last(&mut runs, steps, phase, vip));
        runs
    };
    let [prepare, joined, finish] = Phase::ALL.map(of_phase);
    [manual_runs.first.clone(), prepare, manual_runs.joining.clone(), joined, finish, manual_runs.last.clone()].concat()
}

/// The indexes of a host's first and last step. Runs are sorted by the last, and then by the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    last: usize,
    first: usize,
    one_at_a_time: bool,
}

impl Stretch {
    fn of(at: usize, step: &Step) -> Self {
        let first = if step.action.is_precondition() { usize::MAX } else { at };
        Self { last: at, first, one_at_a_time: step.max_parallel.is_some() }
    }

    fn join(self, other: Self) -> Self {
        let one_at_a_time = self.one_at_a_time || other.one_at_a_time;
        Self { last: self.last.max(other.last), first: self.first.min(other.first), one_at_a_time }
    }
}

fn in_order(steps: &[Step], phase: Phase) -> Vec<Run> {
    let of_phase = steps.iter().enumerate().filter(|(_, step)| step.phase == phase);
    let (on_hosts, elsewhere): (Vec<_>, Vec<_>) =
        of_phase.map(|(at, step)| (Stretch::of(at, step), step)).partition(|(_, step)| step.runs_on_hosts());
    let mut groups: BTreeMap<_, Vec<HostSet>> = BTreeMap::new();
    for (hosts, own_steps) in HostSet::partition(on_hosts.iter().map(|(_, step)| &step.hosts)) {
        let whole = own_steps.iter().map(|&at| on_hosts[at].0).reduce(Stretch::join);
        groups.entry(whole.expect("a part is in at least one set")).or_default().push(hosts);
    }
    let scripts = groups.into_iter().map(|(stretch, parts)| {
        let run = Run::script(phase, HostSet::union_of(&parts));
        (stretch, if stretch.one_at_a_time { run.one_at_a_time() } else { run })
    });
    let others = elsewhere.into_iter().map(|(stretch, step)| {
        (stretch, Run::new(RunKind::Step { step: step.id.clone(), target: step.target }, HostSet::default()))
    });
    scripts.chain(others).collect::<BTreeMap<_, _>>().into_values().collect()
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
