//! Fits a proved plan to what its caller knows of the hosts, and to what it keeps for itself.

use super::ProvedPlan;
use crate::model::Cluster;
use crate::plan::{Plan, duties};
use crate::state::{Duty, Run, RunKind, Task, When};
use crate::values::HostSet;

impl ProvedPlan {
    pub fn fit_to_caller(&mut self, cluster: &Cluster) {
        self.pass_over_joined(cluster.document.hosts_stated_as(true));
        duties::leave_to_caller(&mut self.steps, cluster);
        for (step, duty) in self.steps.iter().filter_map(|step| Some((step, duties::of(step)?))) {
            let is_its = |run: &&mut Run| matches!(run.kind, RunKind::Script { phase, .. } if phase == step.phase);
            for run in self.runs.iter_mut().filter(is_its).filter(|run| run.hosts.overlaps(&duty.hosts)) {
                run.duties.push(Duty { hosts: duty.hosts.intersection(&run.hosts), ..duty.clone() });
            }
        }
    }

    /// Leaves out only what these hosts would have skipped by themselves. A host that is reset must join again.
    fn pass_over_joined(&mut self, joined: HostSet) {
        let resets = self.runs.iter().filter(|run| run.is_task(Task::Reset));
        let joined = resets.fold(joined, |rest, run| rest.without(&run.hosts));
        if joined.is_empty() {
            return;
        }
        let is_before_joining = |when: &When| matches!(when, When::NotJoined { .. });
        let mut plan = Plan::default();
        for mut step in std::mem::take(&mut self.steps) {
            if is_before_joining(&step.when) {
                step.hosts = step.hosts.without(&joined);
            }
            plan.add(step);
        }
        self.steps = plan.into_steps();
        self.runs.retain_mut(|run| {
            run.hosts = match run.kind {
                RunKind::Script { phase, .. } => {
                    let steps = self.steps.iter().filter(|step| step.phase == phase && step.runs_on_hosts());
                    run.hosts.intersection(&HostSet::union_of(&steps.map(|it| it.hosts.clone()).collect::<Vec<_>>()))
                }
                _ if is_before_joining(&run.when) || run.is_task(Task::Boot) => run.hosts.without(&joined),
                _ => return true,
            };
            !run.hosts.is_empty()
        });
        let mut is_followed_by_join =
            self.runs.iter().skip(1).map(|next| next.is_task(Task::Join)).collect::<Vec<_>>().into_iter();
        self.runs.retain(|run| is_followed_by_join.next() == Some(true) || !run.is_task(Task::Invite));
    }
}
