//! The steps of a plan, as executors receive them.

use serde::Serialize;

use super::{Action, Artifact};
use crate::model::{Cluster, Distribution};
use crate::values::{HostSet, Mode};

/// One thing to do. Doing it a second time changes nothing.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// A stable name, unique in the plan.
    pub id: String,
    #[serde(flatten)]
    pub action: Action,
    pub phase: Phase,
    pub target: Target,
    /// Where a `host` step runs. For a `cluster` step, a host that holds its `kubeconfig`.
    pub hosts: HostSet,
    /// The steps that must have succeeded first: between two `host` steps, on the same host; otherwise everywhere.
    pub after: Vec<String>,
    #[serde(flatten)]
    pub when: When,
    /// Neighbouring steps of one group all run on a host before the next host starts the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// How many hosts may be in this step, or its group, at once. Any number if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_parallel: Option<u32>,
    /// How many tries the step gets in all. One if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    /// How long one try may take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u32>,
    #[serde(flatten)]
    pub on_failure: OnFailure,
    /// For a step that writes or removes a file: the SHA-256 of each version of it that the input showed. It may
    /// replace those, though fairlead did not write them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shown_versions: Vec<String>,
    /// The same for the versions that the old input of a `diff` rendered, which count as fairlead's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_versions: Vec<String>,
    /// The reason for the step, for people.
    pub why: String,
}

/// When in a host's life a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// In a change, before `prepare`: the clients that the whole cluster shares leave the balancer.
    Detour,
    /// Before the host initialises or joins the cluster. In a change, also whatever must make way.
    Prepare,
    /// In a change: clients go from the last of the old API servers to a new one.
    Handover,
    /// After the host has joined.
    Joined,
    /// After all hosts have done that.
    Finish,
}

impl Phase {
    pub const ALL: [Phase; 5] = [Phase::Detour, Phase::Prepare, Phase::Handover, Phase::Joined, Phase::Finish];

    pub fn name(self) -> &'static str {
        match self {
            Phase::Detour => "detour",
            Phase::Prepare => "prepare",
            Phase::Handover => "handover",
            Phase::Joined => "joined",
            Phase::Finish => "finish",
        }
    }
}

/// What a step acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Host,
    Cluster,
    ManagementCluster,
    Provider,
}

/// The condition under which a step runs on a host.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "when", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum When {
    Always,
    /// Only where `joinedFile` does not exist.
    NotJoined {
        joined_file: String,
    },
    /// Only where `joinedFile` exists.
    Joined {
        joined_file: String,
    },
    /// Only where one of `changedSteps` changed something.
    Changed {
        changed_steps: Vec<String>,
    },
}

/// What follows a step's last failed try.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "onFailure", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum OnFailure {
    Stop,
    /// Put back the files that `restoreSteps` changed on this host, run again the restarts that those changes
    /// caused, and stop.
    Restore {
        restore_steps: Vec<String>,
    },
}

impl Step {
    pub fn new(id: impl Into<String>, phase: Phase, hosts: &HostSet, action: Action, why: impl Into<String>) -> Self {
        let (retries, timeout_seconds) = action.tries_and_timeout();
        Self {
            id: id.into(),
            action,
            phase,
            target: Target::Host,
            hosts: hosts.clone(),
            after: Vec::new(),
            when: When::Always,
            group: None,
            max_parallel: None,
            retries,
            timeout_seconds,
            on_failure: OnFailure::Stop,
            shown_versions: Vec::new(),
            own_versions: Vec::new(),
            why: why.into(),
        }
    }

    /// Writes a file artifact on its hosts.
    pub fn write(phase: Phase, artifact: &Artifact, why: impl Into<String>) -> Self {
        let (path, mode) = (artifact.path.clone().unwrap_or_default(), artifact.mode.unwrap_or(Mode::PRIVATE));
        let action = Action::WriteFile { artifact: artifact.id.clone(), path, mode };
        Self::new(format!("write-{}", artifact.id), phase, &artifact.hosts, action, why)
    }

    /// Whether its hosts' scripts carry it out.
    pub fn runs_on_hosts(&self) -> bool {
        matches!(self.target, Target::Host | Target::Cluster)
    }

    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub fn when(self, when: When) -> Self {
        Self { when, ..self }
    }

    pub fn if_changed(self, steps: &[impl AsRef<str>]) -> Self {
        self.when(When::Changed { changed_steps: steps.iter().map(|id| id.as_ref().into()).collect() })
    }

    pub fn or_restore(self, steps: &[impl AsRef<str>]) -> Self {
        let restore_steps = steps.iter().map(|id| id.as_ref().into()).collect();
        Self { on_failure: OnFailure::Restore { restore_steps }, ..self }
    }

    /// This step and its references under other ids, so that a plan can hold two of a kind.
    pub fn with_prefix(mut self, prefix: &str) -> Self {
        let causes =
            if let When::Changed { changed_steps } = &mut self.when { &mut changed_steps[..] } else { &mut [] };
        let restored = if let OnFailure::Restore { restore_steps } = &mut self.on_failure {
            &mut restore_steps[..]
        } else {
            &mut []
        };
        causes.iter_mut().chain(restored).chain([&mut self.id]).for_each(|id| id.insert_str(0, prefix));
        self
    }

    /// This step as one that `hosts` also need before they initialise or join.
    pub fn before_joining(&self, cluster: &Cluster, hosts: &HostSet) -> Self {
        let step = Self { phase: Phase::Prepare, hosts: self.hosts.intersection(hosts), ..self.clone() }
            .with_prefix("prepare-");
        if matches!(step.when, When::Changed { .. }) { step } else { step.when(When::not_joined(cluster.distribution)) }
    }
}

impl When {
    pub fn not_joined(distribution: Distribution) -> Self {
        Self::NotJoined { joined_file: distribution.kubelet_kubeconfig.to_owned() }
    }

    pub fn is_known_at_start(&self) -> bool {
        !matches!(self, Self::Changed { .. })
    }

    pub fn joined(distribution: Distribution) -> Self {
        Self::Joined { joined_file: distribution.kubelet_kubeconfig.to_owned() }
    }
}
