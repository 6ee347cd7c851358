//! The ordered steps that put a balancer in place or take it away.

mod chores;
pub mod clients;
mod order;
mod runs;
mod step;
pub mod teardown;

pub use chores::{Chores, Occasion};
pub use runs::{Run, RunKind, runs};
pub use step::{Action, Condition, Container, ObjectRef, OnFailure, Phase, RouteServers, Served, Step, Target, When};

use crate::artifact::Artifact;
use crate::model::Cluster;
use crate::ordering::Arrange;
use crate::values::{HostSet, Mode};

/// How often a step that touches a running service is tried.
const TRIES: u32 = 3;

/// Steps in the order of their adding. [`Plan::into_steps`] puts them in running order.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

impl Plan {
    /// A step for no hosts is left out.
    pub fn add(&mut self, step: Step) {
        if !step.runs_on_hosts() || !step.hosts.is_empty() {
            self.steps.push(step);
        }
    }

    /// Makes the steps added since there were `start` a group that goes through the hosts one at a time.
    pub fn roll_since(&mut self, start: usize, group: &str) {
        for step in &mut self.steps[start..] {
            (step.group, step.max_parallel) = (Some(group.into()), Some(1));
        }
    }

    /// Lets a host that lacks something stop before its first change.
    pub fn put_checks_first(&mut self) {
        self.steps.arrange_by_key(|step| !(step.action.is_precondition() && step.when.is_known_at_start()));
    }

    pub fn into_steps(self) -> Vec<Step> {
        order::sort_and_link(self.steps)
    }
}

impl Step {
    pub fn new(id: impl Into<String>, phase: Phase, hosts: &HostSet, action: Action, why: impl Into<String>) -> Self {
        let (retries, timeout_seconds) = action.patience();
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
        if matches!(step.when, When::Changed { .. }) { step } else { step.when(When::not_joined(cluster)) }
    }
}

impl When {
    pub fn not_joined(cluster: &Cluster) -> Self {
        Self::NotJoined { joined_file: cluster.distribution.kubelet_kubeconfig() }
    }

    fn is_known_at_start(&self) -> bool {
        !matches!(self, Self::Changed { .. })
    }

    pub fn joined(cluster: &Cluster) -> Self {
        Self::Joined { joined_file: cluster.distribution.kubelet_kubeconfig() }
    }
}

impl Action {
    pub fn restart(service: &str) -> Self {
        Self::RestartService { service: service.into(), alternatives: Vec::new(), reload: false, unless_serving: None }
    }

    /// Its tries, and the seconds that each may take.
    fn patience(&self) -> (Option<u32>, Option<u32>) {
        match self {
            Self::MakeDir { .. } | Self::WriteFile { .. } | Self::RemoveFile { .. } | Self::PutBack { .. } => {
                (None, None)
            }
            Self::Wait(Condition::RenderAgain { .. }) => (None, None),
            // The node may have no balancer meanwhile.
            Self::Wait(Condition::ContainerRunning { .. }) | Self::StartSpareProxy { .. } => (None, Some(60)),
            Self::Wait(Condition::ServiceRunning { .. } | Condition::Program { .. }) => (None, Some(30)),
            // A server of RKE2 takes minutes to start, and a rollout pulls an image on each node in turn.
            Self::Wait(Condition::Rollout { .. }) | Self::RestartService { unless_serving: Some(_), .. } => {
                (None, Some(600))
            }
            Self::Wait(_) => (None, Some(120)),
            Self::CheckAddressFree { .. }
            | Self::CheckInterface { .. }
            | Self::CheckPortsFree { .. }
            | Self::CheckSelinux { .. }
            | Self::CheckNoProxy { .. }
            | Self::CheckKeepalivedConfig { .. }
            | Self::CheckProxyConfig { .. }
            | Self::ReloadProxy { .. } => (None, Some(30)),
            Self::CheckPackage { .. } => (None, Some(120)),
            // A repeated POST could make a second balancer.
            Self::HttpRequest { method, .. } if method == "POST" => (None, Some(60)),
            Self::PullImage { .. } | Self::InstallPackages { .. } | Self::SetKubeProxyServer { .. } => {
                (Some(TRIES), Some(600))
            }
            _ => (Some(TRIES), Some(120)),
        }
    }

    /// The id of the artifact that it writes, sends or checks.
    pub fn artifact(&self) -> Option<&str> {
        match self {
            Self::WriteFile { artifact, .. }
            | Self::Apply { artifact }
            | Self::CheckProxyConfig { artifact, .. }
            | Self::StartSpareProxy { artifact, .. } => Some(artifact),
            Self::HttpRequest { artifact, .. } => artifact.as_deref(),
            _ => None,
        }
    }

    /// The file that it replaces or deletes as a whole.
    pub fn whole_file(&self) -> Option<&str> {
        if let Self::WriteFile { path, .. } | Self::RemoveFile { path } = self { Some(path) } else { None }
    }

    /// Whether it only looks.
    pub fn is_test(&self) -> bool {
        self.is_precondition()
            || matches!(self, Self::Wait(_) | Self::CheckProxyConfig { .. } | Self::CheckKeepalivedConfig { .. })
    }

    /// Whether it tests something that no step of an installation brings about.
    fn is_precondition(&self) -> bool {
        matches!(
            self,
            Self::Wait(Condition::Answer { .. })
                | Self::CheckAddressFree { .. }
                | Self::CheckInterface { .. }
                | Self::CheckObjectsFree { .. }
                | Self::CheckPortsFree { .. }
                | Self::CheckPackage { .. }
                | Self::CheckSelinux { .. }
                | Self::CheckNoProxy { .. }
        )
    }
}

impl ObjectRef {
    /// The object in which k3s or RKE2 notes that it has applied this file.
    pub fn addon(path: &str) -> Self {
        let file = path.rsplit('/').next().unwrap_or(path);
        Self::new("k3s.cattle.io/v1", "Addon", Some("kube-system"), file.split('.').next().unwrap_or(file))
    }

    pub fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: namespace.map(Into::into),
            name: name.into(),
        }
    }
}
