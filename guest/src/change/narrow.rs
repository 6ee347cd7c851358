//! Cuts a whole plan down to the steps and hosts that still have something to do.

use std::collections::HashMap;

use crate::state::{Step, When};
use crate::values::HostSet;

/// `pending` gives the hosts on which a changing step is still to be done, or nothing if it is done everywhere.
/// Restarts stay with their causes, and tests with the changes that they guard.
pub fn narrow(steps: Vec<Step>, pending: impl Fn(&Step) -> Option<HostSet>) -> Vec<Step> {
    let is_cause = |step: &Step| !step.action.is_test() && !matches!(step.when, When::Changed { .. });
    let kept: HashMap<String, HostSet> =
        steps.iter().filter(|step| is_cause(step)).filter_map(|step| Some((step.id.clone(), pending(step)?))).collect();
    let hosts_of = |ids: &mut dyn Iterator<Item = &String>| {
        ids.filter_map(|id| kept.get(id).cloned()).reduce(|left, right| left.union(&right))
    };
    let remaining = |step: &Step| {
        let causes = match &step.when {
            _ if is_cause(step) => return kept.get(&step.id).cloned(),
            When::Changed { changed_steps } => hosts_of(&mut changed_steps.iter())?,
            _ => {
                let neighbours = steps.iter().filter(|other| (other.phase, &other.group) == (step.phase, &step.group));
                hosts_of(&mut neighbours.map(|other| &other.id))?
            }
        };
        Some(step.hosts.intersection(&causes))
    };
    let narrowed = steps.iter().filter_map(|step| Some(Step { hosts: remaining(step)?, ..step.clone() }));
    narrowed.filter(|step| !step.hosts.is_empty() || !step.runs_on_hosts()).collect()
}
