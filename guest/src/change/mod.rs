//! From what is installed to what is wanted: what differs, the plan between the two, and its proof.

mod caller;
mod differences;
mod first_boot;
mod planner;
mod proof;
pub mod rules;
pub mod start;
#[cfg(test)]
mod tests;
mod unified;
mod versions;

pub use differences::{changes, planned_changes, present_files, restarts};
pub use first_boot::first_boot;
pub use planner::Goal;
pub use versions::{allow_own, allow_shown};

use crate::findings::{Finding, Findings};
use crate::job::Rendering;
use crate::model::{Cluster, State, names_of};
use crate::response::{Response, Stage};
use crate::state::installed::{Client, Dial};
use crate::state::{ApiServer, Fact, Installed, Interruption, Members, Run, Statement, Step};
use crate::values::HostSet;
use rules::unsafe_change;

pub struct ProvedPlan {
    pub steps: Vec<Step>,
    pub runs: Vec<Run>,
    pub interruptions: Vec<Interruption>,
    /// Hosts whose scripts must not wait for them to join.
    pub outsiders: HostSet,
}

/// The one way to a plan. Nothing, and a finding, if there is no safe one.
pub fn plan(from: &Installed, goal: &Goal, findings: &mut Findings) -> Option<ProvedPlan> {
    if keeps_members(from, goal) {
        let installed = with_members_of(from, goal.installed);
        return plan(from, &Goal { installed: &installed, absent: HostSet::default(), ..*goal }, findings);
    }
    let attempt = |batches_workers| {
        let planned =
            planner::plan(from, goal, batches_workers).map_err(|refusal| unsafe_change::of_refusal(&refusal))?;
        let planner::Planned { steps, runs, outsiders } = planned;
        let (to, artifacts, is_teardown) = (goal.installed, goal.artifacts, goal.is_teardown);
        let proved = proof::prove(proof::Subject { from, to, artifacts, steps: &steps, runs: &runs, is_teardown });
        let interruptions = proved.map_err(|fault| unsafe_change::of_fault(&fault, from, to))?;
        Ok::<_, Box<Finding>>(ProvedPlan { steps, runs, interruptions, outsiders })
    };
    let batched = goal.is_for_runner.then(|| attempt(true).ok()).flatten();
    batched.map_or_else(|| attempt(false), Ok).map_err(|finding| findings.add(*finding)).ok()
}

/// Who dials what before a plan's first run, and after each.
pub fn stages(from: &Installed, goal: &Goal, plan: &ProvedPlan) -> Option<Vec<Stage>> {
    let with_members = keeps_members(from, goal).then(|| with_members_of(from, goal.installed));
    let (to, artifacts, is_teardown) =
        (with_members.as_ref().unwrap_or(goal.installed), goal.artifacts, goal.is_teardown);
    proof::stages(proof::Subject { from, to, artifacts, steps: &plan.steps, runs: &plan.runs, is_teardown }).ok()
}

/// The input of a provider's balancer need name no host, and that takes none out of the cluster.
fn keeps_members(from: &Installed, goal: &Goal) -> bool {
    let names_nobody = goal.installed.cluster.is_off_hosts() && goal.installed.cluster.hosts().is_empty();
    names_nobody && goal.absent.is_empty() && !from.cluster.hosts().is_empty()
}

fn with_members_of(from: &Installed, to: &Installed) -> Installed {
    let Members { entrance, certificate_names, distribution, .. } = to.cluster.clone();
    let mut installed = Statement::from(to.clone());
    installed.cluster = Members { entrance, certificate_names, distribution, ..from.cluster.clone() };
    if let Some(dial) = to.dial(Client::ClusterInfo) {
        installed.add(&from.cluster.server_hosts(), Fact::Client(Dial::new(Client::Admin, &dial.url)));
    }
    installed.finish()
}

impl<'g> Goal<'g> {
    pub fn of(cluster: &'g Cluster, rendering: &'g Rendering) -> Self {
        let first_server = cluster.first_server().map(|host| host.name);
        Self {
            artifacts: &rendering.artifacts,
            steps: &rendering.steps,
            init_host: cluster.init_host().map(|host| host.name),
            first_server,
            is_first_server_known: cluster.init_host().is_some()
                || first_server.is_some_and(|host| cluster.registered_servers.has(host)),
            absent: names_of(cluster.hosts.iter().filter(|host| host.state == State::Absent)),
            has_user_data: cluster.stated.cloud_init.is_some(),
            ..Self::removal(&rendering.installed, false)
        }
    }

    /// A survey tells which hosts exist, and which of them can speak for the cluster.
    pub fn for_runner(self, from: &'g Installed) -> Self {
        let goal = Self { is_for_runner: true, ..self };
        let (old, new) = (&from.cluster, &goal.installed.cluster);
        let has_joined = |server: &&ApiServer| old.server(&server.host).is_some_and(|old| old.is_same_as(server));
        let rank =
            |server: &&ApiServer| (!has_joined(server), server.draining, Some(&server.host) != goal.first_server);
        let first_server = new.servers.iter().min_by_key(rank).map(|server| &server.host);
        match from.survey {
            Some(_) => Self { first_server, is_first_server_known: true, has_user_data: false, ..goal },
            None => Self { first_server, ..goal },
        }
    }

    /// A state that is reached by taking things away.
    pub fn removal(installed: &'g Installed, is_teardown: bool) -> Self {
        Self {
            installed,
            artifacts: &[],
            steps: &[],
            init_host: None,
            first_server: None,
            is_first_server_known: false,
            absent: HostSet::default(),
            has_user_data: false,
            is_for_runner: false,
            is_teardown,
        }
    }
}

/// Proves the plan of a first install once more, so that a benchmark can time the proof alone.
pub fn prove_again(response: &Response) -> impl Fn() -> bool {
    let to = response.installed.as_ref().expect("a rendering that succeeded");
    let from = start::bare(to);
    let (artifacts, steps, runs) = (&response.artifacts, &response.plan, response.runs.as_deref().unwrap_or_default());
    move || proof::prove(proof::Subject { from: &from, to, artifacts, steps, runs, is_teardown: false }).is_ok()
}
