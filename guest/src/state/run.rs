//! The parts of a job: scripts on hosts, steps off the hosts, and what a person must do.

use std::net::IpAddr;

use serde::Serialize;

use super::installed::Client;
use super::{Phase, Target, When};
use crate::values::{HostSet, choice};

/// One part of the job. It starts only when the one before it has succeeded everywhere.
#[derive(Clone, Debug, Serialize)]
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
    /// For a run of scripts: the edits that `cluster.unmanaged` leaves to the caller. A script that comes to one that is
    /// not done names its `step`, and ends with status 3. Do it on that host, and run the script again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub duties: Vec<Duty>,
}

/// An edit to a file that the caller keeps for itself.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Duty {
    /// The id of the `await-duty` step that waits for it.
    pub step: String,
    pub task: Task,
    pub hosts: HostSet,
    /// The file. An agent of k3s or RKE2 may have its server in its unit too.
    pub path: String,
    /// The name in `/etc/hosts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What the name is to lead to, and to nothing else. With none, the name is to go.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<IpAddr>,
    /// What kubelet or the agent is to dial. The script restarts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// What to do, for people.
    pub why: String,
}

/// What a run is.
#[derive(Clone, Debug, Serialize)]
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
        /// Where a node of k3s or RKE2 is to register.
        #[serde(skip_serializing_if = "Option::is_none")]
        server: Option<String>,
        /// What to do and what to mind, for people.
        why: String,
        /// From `plan`: whether a runner may go on before it is done.
        #[serde(default, rename = "advice", skip_serializing_if = "std::ops::Not::not")]
        is_advice: bool,
    },
}

choice! {
    /// What a manual run, or a duty, is for.
    pub enum Task {
        /// Create the machines from their user data.
        Boot = "boot",
        /// Give the API servers certificates that name the endpoint.
        ReissueCertificates = "reissue-certificates",
        ChangeDns = "change-dns",
        /// Start the cluster on its first server.
        Init = "init",
        /// Print the shell variables that the commands of the following `join` runs use.
        Invite = "invite",
        Join = "join",
        /// Take Kubernetes off a host.
        Reset = "reset",
        /// Delete the Node objects of hosts that were reset.
        DeleteNodes = "delete-nodes",
        /// Tell the clients that no script reaches of a new endpoint.
        UpdateClients = "update-clients",
        /// Give an API server its new address or port.
        MoveServer = "move-server",
        /// Make a balancer that is not fairlead's answer at the endpoint.
        ProvideEndpoint = "provide-endpoint",
        /// Make a balancer that is not fairlead's give the endpoint's address up.
        ReleaseEndpoint = "release-endpoint",
        /// A duty: make a name in `/etc/hosts` lead to an address, or take it out.
        EditHostsFile = "edit-hosts-file",
        /// A duty: set the server that kubelet or the agent dials.
        EditKubeletConfig = "edit-kubelet-config",
    }
}

/// A time without the API that no plan can avoid.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Interruption {
    /// Who loses the API.
    pub clients: Vec<Client>,
    /// Where those clients run. None for the ones outside the cluster.
    pub hosts: HostSet,
    /// The id of the step with which it starts, or the task of a manual run.
    pub step: String,
    /// The cause, and how long it lasts.
    pub why: String,
}

const UNLESS_HOLDING: &str = "--unless-holding=";

impl Run {
    pub fn is_task(&self, wanted: Task) -> bool {
        matches!(self.kind, RunKind::Manual { task, .. } if task == wanted)
    }

    pub fn new(kind: RunKind, hosts: HostSet) -> Self {
        Self { kind, hosts, max_parallel: None, when: When::Always, duties: Vec::new() }
    }

    pub fn script(phase: Phase, hosts: HostSet) -> Self {
        Self::new(RunKind::Script { phase, arguments: vec![phase.name().into()] }, hosts)
    }

    pub fn one_at_a_time(self) -> Self {
        Self { max_parallel: Some(1), ..self }
    }

    /// The same run, in which the host that holds `vip` does nothing.
    pub fn unless_holding(mut self, vip: IpAddr) -> Self {
        if let RunKind::Script { arguments, .. } = &mut self.kind {
            arguments.insert(0, format!("{UNLESS_HOLDING}{vip}"));
        }
        self
    }

    pub fn passes_over_holder(&self) -> bool {
        matches!(&self.kind, RunKind::Script { arguments, .. } if arguments[0].starts_with(UNLESS_HOLDING))
    }
}
