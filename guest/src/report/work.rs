//! A proved plan with its artifacts, from which the scripts are made.

use std::collections::{BTreeMap, BTreeSet};

use super::ports::ports;
use crate::change::{ProvedPlan, allow_shown};
use crate::model::Cluster;
use crate::plan::Plan;
use crate::response::{HostScript, Ports};
use crate::script::{Unnamed, script};
use crate::state::{Artifact, Installed, Interruption, Run, RunKind, Step};
use crate::values::{HostName, HostSet, Scalar};

#[derive(Default)]
pub struct Work {
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<Step>,
    pub runs: Vec<Run>,
    pub interruptions: Vec<Interruption>,
    pub installed: Option<Installed>,
    pub ports: Option<Ports>,
    pub images: Option<BTreeSet<String>>,
    /// What to print, for a format that takes more than the response to make.
    pub printed: Option<String>,
    outsiders: HostSet,
    joined_file: String,
}

impl Work {
    pub fn new(
        cluster: &Cluster,
        mut plan: ProvedPlan,
        artifacts: Vec<Artifact>,
        installed: Option<Installed>,
    ) -> Self {
        plan.fit_to_caller(cluster);
        let ProvedPlan { mut steps, runs, interruptions, outsiders } = plan;
        allow_shown(&mut steps, cluster);
        let joined_file = cluster.distribution.kubelet_kubeconfig.to_owned();
        let ports = installed.as_ref().map(|installed| ports(cluster, installed));
        Self {
            artifacts,
            steps,
            runs,
            interruptions,
            installed,
            ports,
            outsiders,
            images: None,
            printed: None,
            joined_file,
        }
    }

    pub fn only_printing(printed: Option<String>) -> Self {
        Self { printed, ..Self::default() }
    }

    /// What decides a host's script: the indexes of its steps, and whether it is only being cleaned up.
    fn script_key(&self, host: &HostName) -> (Vec<usize>, bool) {
        let is_its = |at: &usize| self.steps[*at].runs_on_hosts() && self.steps[*at].hosts.has(host);
        ((0..self.steps.len()).filter(is_its).collect(), self.outsiders.has(host))
    }

    /// Hosts with the same steps share a script, so each is rendered once.
    pub fn scripts(&self) -> Vec<HostScript> {
        let lists: Vec<_> =
            self.steps.iter().filter(|step| step.runs_on_hosts()).map(|step| step.hosts.clone()).collect();
        let mut alike: BTreeMap<_, Vec<HostName>> = BTreeMap::new();
        HostSet::union_of(&lists)
            .iter()
            .for_each(|host| alike.entry(self.script_key(host)).or_default().push(host.clone()));
        let script =
            |hosts: Vec<HostName>| HostScript { content: self.script(&hosts[0]), hosts: hosts.into_iter().collect() };
        alike.into_values().map(script).collect()
    }

    pub fn script(&self, host: &str) -> String {
        let (steps, is_leaving) = HostName::parse(host).map(|host| self.script_key(&host)).unwrap_or_default();
        let steps: Vec<_> = steps.into_iter().map(|at| &self.steps[at]).collect();
        let unnamed = match (&self.installed, is_leaving) {
            (None, _) => Unnamed::Both,
            (_, true) => Unnamed::Joined,
            (_, false) => Unnamed::ByJoinedFile(&self.joined_file),
        };
        script(&steps, &self.artifacts, unnamed)
    }

    pub fn keep_only(&mut self, host: &str) {
        self.artifacts.retain_mut(|artifact| artifact.hosts.narrow_to(host));
        for artifact in &mut self.artifacts {
            artifact.early_hosts.take_if(|hosts| !hosts.narrow_to(host));
        }
        self.steps.retain_mut(|step| step.hosts.narrow_to(host));
        self.installed.iter_mut().for_each(|installed| installed.keep_only(host));
        self.ports = None;
        self.interruptions.retain_mut(|gap| gap.hosts.is_empty() || gap.hosts.narrow_to(host));
        let steps = &self.steps;
        self.runs.retain_mut(|run| match &run.kind {
            RunKind::Step { step: id, .. } => steps.iter().any(|step| step.id == *id),
            _ => run.hosts.narrow_to(host),
        });
        self.runs.iter_mut().for_each(|run| run.duties.retain_mut(|duty| duty.hosts.narrow_to(host)));
        self.steps = Plan { steps: std::mem::take(&mut self.steps) }.into_steps();
    }
}
