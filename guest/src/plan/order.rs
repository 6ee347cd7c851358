//! The order of steps.

use std::collections::HashSet;

use crate::order::Order;
use crate::state::{OnFailure, Step, Target, When};

/// Sorts by phase, drops references to steps that are not there, and fills in `after`.
pub fn sort_and_link(mut steps: Vec<Step>) -> Vec<Step> {
    steps.order_by_key(|step| step.phase);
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
