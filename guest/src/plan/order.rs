//! The order of steps, and of hosts when each runs its own script.

use std::collections::{BTreeMap, HashSet};

use super::{OnFailure, Phase, Step, Target, When};
use crate::ordering::Arrange;
use crate::values::{HostName, HostSet};

/// Sorts by phase, drops references to steps that are not there, and fills in `after`.
pub fn sort_and_link(mut steps: Vec<Step>) -> Vec<Step> {
    steps.arrange_by_key(|step| step.phase);
    let mut linked: Vec<Step> = Vec::with_capacity(steps.len());
    let mut ids = HashSet::new();
    for mut step in steps {
        if let When::Changed { changed_steps } = &mut step.when {
            changed_steps.retain(|id| ids.contains(id));
            if changed_steps.is_empty() {
                continue;
            }
        }
        if let OnFailure::Restore { restore_steps } = &mut step.on_failure {
            restore_steps.retain(|id| ids.contains(id));
            if restore_steps.is_empty() {
                step.on_failure = OnFailure::Stop;
            }
        }
        step.after = predecessors(&step, &linked);
        ids.insert(step.id.clone());
        linked.push(step);
    }
    linked
}

/// The latest earlier steps that between them cover the step's hosts. A step off the hosts waits for all of them.
fn predecessors(step: &Step, earlier: &[Step]) -> Vec<String> {
    let mut found: Vec<&Step> = Vec::new();
    for candidate in earlier.iter().rev() {
        let is_barrier = candidate.target != Target::Host;
        let is_relevant = is_barrier || step.target != Target::Host || candidate.hosts.overlaps(&step.hosts);
        if is_relevant && (is_barrier || !found.iter().any(|later| later.hosts.covers(&candidate.hosts))) {
            found.push(candidate);
        }
        if is_barrier || (step.target == Target::Host && candidate.hosts.covers(&step.hosts)) {
            break;
        }
    }
    found.iter().rev().map(|step| step.id.clone()).collect()
}

/// Hosts that run a phase of their scripts at the same point of the whole job.
pub struct Batch {
    pub phase: Phase,
    pub hosts: HostSet,
    pub one_at_a_time: bool,
}

/// In each phase, hosts whose work ends sooner go first, and of those, hosts whose work starts sooner.
pub fn run_order(steps: &[Step]) -> Vec<Batch> {
    let mut batches = Vec::new();
    for phase in Phase::ALL {
        let mut extents: BTreeMap<&HostName, (usize, usize, bool)> = BTreeMap::new();
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.phase == phase && step.runs_on_hosts()) {
            for host in step.hosts.iter() {
                let (last, _first, one_at_a_time) = extents.entry(host).or_insert((at, at, false));
                (*last, *one_at_a_time) = (at, *one_at_a_time || step.max_parallel.is_some());
            }
        }
        let mut groups: BTreeMap<_, Vec<HostName>> = BTreeMap::new();
        extents.into_iter().for_each(|(host, extent)| groups.entry(extent).or_default().push(host.clone()));
        let batch = |((.., one_at_a_time), hosts): ((usize, usize, bool), Vec<HostName>)| Batch {
            phase,
            hosts: hosts.into_iter().collect(),
            one_at_a_time,
        };
        batches.extend(groups.into_iter().map(batch));
    }
    batches
}

impl Step {
    /// Whether its hosts' scripts carry it out.
    pub fn runs_on_hosts(&self) -> bool {
        matches!(self.target, Target::Host | Target::Cluster)
    }
}
