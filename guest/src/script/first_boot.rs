//! The script of a machine's user data: its steps, and the waits that take the place of a runner.

use super::quote::word;
use super::runtime::Machine;
use super::writer::{Frame, Script, Writer};
use crate::state::{Artifact, FirstBoot, Installed, Phase, Step, sha256};
use crate::values::HostName;

/// On a Node, it says that `joined` is done there. `set_kube_proxy_server` takes it off again.
const LABEL: &str = "fairlead.dev/first-boot";

/// One host's part in the first boot. It does not name the host, so that hosts with the same part share a script.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// Indexes into the steps.
    steps: Vec<usize>,
    is_first_holder: bool,
    is_heir: bool,
}

impl Part {
    pub fn of(host: &HostName, boot: &FirstBoot) -> Self {
        let succession = boot.succession.as_ref();
        Self {
            steps: (0..boot.steps.len()).filter(|&at| boot.steps[at].hosts.has(host)).collect(),
            is_first_holder: succession.is_some_and(|it| it.holder == *host),
            is_heir: succession.is_some_and(|it| it.heirs.has(host)),
        }
    }

    pub fn steps<'b>(&self, boot: &'b FirstBoot) -> impl Iterator<Item = &'b Step> {
        self.steps.iter().map(|&at| &boot.steps[at])
    }

    /// None for a host with nothing to do.
    pub fn script(&self, boot: &FirstBoot, installed: &Installed, artifacts: &[Artifact]) -> Option<Script> {
        let steps: Vec<_> = self.steps(boot).collect();
        let joined_file = installed.cluster.distribution.kubelet_kubeconfig;
        let frame = |phase| self.frame(phase, boot, installed);
        (!steps.is_empty())
            .then(|| Writer::new(&steps, artifacts, Machine::New).script("first_boot", joined_file, frame))
    }

    fn frame(&self, phase: Phase, boot: &FirstBoot, installed: &Installed) -> Frame {
        let distribution = installed.cluster.distribution;
        // A node that was set up for another way to the API does not count.
        let way = sha256(&installed.cluster.url_of_nodes().unwrap_or_default());
        let (way, heir) = (&way[..8], &format!("{}-heir", &way[..8]));
        let mut used = vec!["step", "note_done"];
        let mut step = |options: &str, function: &'static str, arguments: &[&str]| {
            used.push(function);
            let words: String = arguments.iter().map(|argument| format!(" {}", word(argument))).collect();
            format!("step {} {options}{function}{words}", function.replace('_', "-"))
        };
        let (mut before, mut after) = (vec![step("", "await_turn", &[])], Vec::new());
        if phase == Phase::Joined {
            let own = [distribution.kubelet_kubeconfig, distribution.server_service];
            before.push(step("", "await_join", &[&own, distribution.worker_services].concat()));
            if let Some(succession) = boot.succession.as_ref().filter(|_| self.is_first_holder) {
                let (vip, heirs) = (succession.vip.to_string(), format!("{LABEL}={heir}"));
                before.push(step("probe limit=60 ", "await_heir", &[&vip, distribution.admin_kubeconfig, &heirs]));
            }
            if boot.waits_for_every_node || self.is_heir {
                let value = if self.is_heir { heir } else { way };
                after.push(step("probe limit=60 ", "label_node", &[distribution.kubelet_kubeconfig, LABEL, value]));
            }
        }
        if phase == Phase::Finish && boot.waits_for_every_node {
            used.push("await_nodes");
            before.push(format!("gate='await_nodes {LABEL}!={way},{LABEL}!={heir}'"));
        }
        after.push(format!("note_done {}", phase.name()));
        Frame { before, after, used }
    }
}
