//! Plans what new machines do by themselves, from their user data.

use super::planner::{self, Goal};
use super::proof::{Subject, prove_any_order};
use super::rules::unsafe_change;
use super::start;
use crate::findings::Findings;
use crate::job::Rendering;
use crate::model::{Cluster, names_of};
use crate::plan::{Plan, duties};
use crate::state::installed::Client;
use crate::state::{Action, FirstBoot, Installed, Purpose, Step, Succession};
use crate::values::HostSet;

/// The steps of a first install, proved for machines that boot and join in any order.
pub fn first_boot(cluster: &Cluster, rendering: &Rendering, findings: &mut Findings) -> FirstBoot {
    let (to, from) = (&rendering.installed, start::bare(&rendering.installed));
    let goal = Goal { absent: HostSet::default(), ..Goal::of(cluster, rendering) };
    // What the planner refuses, the operation's own plan reports.
    let (Ok(planned), Some(first_server)) = (planner::plan(&from, &goal, false), goal.first_server) else {
        return FirstBoot::default();
    };
    let steps = planned.steps.into_iter().filter(|step| !is_idle(step, to));
    let steps = Plan { steps: steps.collect() }.into_steps();
    let waits_for_every_node = steps.iter().any(|step| matches!(step.action, Action::SetKubeProxyServer { .. }));
    let mut boot = FirstBoot { steps, succession: succession(cluster, rendering), waits_for_every_node };

    if to.cluster.is_on_hosts() && !findings.has_errors() {
        let (artifacts, steps, runs) = (&rendering.artifacts, &boot.steps, &planned.runs);
        let subject = Subject { from: &from, to, artifacts, steps, runs, is_teardown: false };
        if let Err(fault) = prove_any_order(subject, &boot, first_server) {
            findings.add(unsafe_change::of_first_boot(&fault));
        }
    }
    boot.steps.retain(Step::runs_on_hosts);
    duties::leave_to_caller(&mut boot.steps, cluster);
    boot
}

/// Whether a step has nothing to do on a new machine. User data has no room to spare.
fn is_idle(step: &Step, to: &Installed) -> bool {
    let joining = to.dial(Client::Joining);
    match &step.action {
        // No other version of the proxy runs.
        Action::CheckProxyConfig { .. } | Action::ReloadProxy { .. } | Action::StartSpareProxy { .. } => true,
        // kubelet has joined this way.
        Action::CheckNoProxy { url, .. } => joining.is_some_and(|joining| joining.url == *url),
        // The domain has led to the VIP since before kube-proxy started.
        Action::RestartContainer { .. } => {
            to.cluster.vip().is_some_and(|vip| joining.is_some_and(|joining| joining.address == Some(vip)))
        }
        _ => false,
    }
}

fn succession(cluster: &Cluster, rendering: &Rendering) -> Option<Succession> {
    let first_pod = rendering.artifacts.iter().find(|artifact| artifact.purpose == Purpose::BootstrapPod)?;
    let heirs = names_of(cluster.placement()).without(&first_pod.hosts);
    let (vip, holder) = (cluster.vip()?, first_pod.hosts.first()?.clone());
    (!heirs.is_empty()).then_some(Succession { vip, holder, heirs })
}
