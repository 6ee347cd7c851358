//! The edits that `cluster.unmanaged` leaves to the caller. Each keeps its place among the steps, so what was proved of
//! their order still holds.

use crate::model::{Cluster, Unmanaged};
use crate::state::{Action, Duty, OnFailure, Step, Task};

pub fn leave_to_caller(steps: &mut [Step], cluster: &Cluster) {
    let is_callers = |action: &Action| match action {
        Action::SetHostsEntry { .. } | Action::RemoveHostsEntry { .. } => cluster.leaves_alone(Unmanaged::HostsFile),
        Action::SetKubeconfigServer { path, .. } if path != cluster.distribution.kubelet_kubeconfig => false,
        Action::SetKubeconfigServer { .. } | Action::SetAgentServer { .. } => {
            cluster.leaves_alone(Unmanaged::KubeletConfig)
        }
        _ => false,
    };
    let mut left = Vec::new();
    for step in steps {
        if is_callers(&step.action) {
            (step.action, step.retries) = (Action::AwaitDuty { edit: step.action.clone().into() }, None);
            left.push(step.id.clone());
        }
        // No script puts back what it has not changed.
        if let OnFailure::Restore { restore_steps } = &mut step.on_failure {
            restore_steps.retain(|id| !left.contains(id));
            if restore_steps.is_empty() {
                step.on_failure = OnFailure::Stop;
            }
        }
    }
}

/// What a step waits for, if it waits for the caller.
pub fn of(step: &Step) -> Option<Duty> {
    let Action::AwaitDuty { edit } = &step.action else { return None };
    let duty = |task, path: &str, why| {
        let (step, hosts) = (step.id.clone(), step.hosts.clone());
        Duty { step, task, hosts, path: path.into(), name: None, address: None, server: None, why }
    };
    let of_name =
        |name: &String, why| Duty { name: Some(name.clone()), ..duty(Task::EditHostsFile, "/etc/hosts", why) };
    Some(match &**edit {
        Action::SetHostsEntry { name, address, .. } => Duty {
            address: Some(*address),
            ..of_name(name, format!("Make /etc/hosts map {name} to {address}, and to nothing else."))
        },
        Action::RemoveHostsEntry { name } => of_name(name, format!("Take {name} out of /etc/hosts.")),
        Action::SetKubeconfigServer { path, server } => Duty {
            server: Some(server.clone()),
            ..duty(Task::EditKubeletConfig, path, format!("Set the server in {path} to {server}."))
        },
        Action::SetAgentServer { server, config_file, .. } => {
            let why = format!("Set the agent's server to {server}, in {config_file} and in its unit.");
            Duty { server: Some(server.clone()), ..duty(Task::EditKubeletConfig, config_file, why) }
        }
        _ => return None,
    })
}
