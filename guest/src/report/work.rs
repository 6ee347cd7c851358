//! The result of a rendering, from which the runs and the scripts are made.

use std::net::IpAddr;

use crate::change::allow_shown;
use crate::model::Cluster;
use crate::plan::{self, ManualRuns, Plan, Run, Situation};
use crate::rendering::Rendering;
use crate::script::script;
use crate::state::{Artifact, Installed, Step};
use crate::values::{HostName, HostSet, Scalar};

pub struct Work {
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<Step>,
    pub installed: Option<Installed>,
    /// What to print, for a format that takes more than the response to make.
    pub printed: Option<String>,
    leaving: HostSet,
    joined_file: String,
    manual_runs: ManualRuns,
    vip: Option<IpAddr>,
}

impl Work {
    pub fn new(
        cluster: &Cluster,
        Rendering { artifacts, mut steps, installed, leaving }: Rendering,
        situation: &Situation,
    ) -> Self {
        allow_shown(&mut steps, cluster);
        let (joined_file, manual_runs) =
            (cluster.distribution.kubelet_kubeconfig.to_owned(), ManualRuns::new(cluster, situation));
        Self { artifacts, steps, installed, leaving, printed: None, joined_file, manual_runs, vip: cluster.vip() }
    }

    pub fn runs(&self) -> Vec<Run> {
        plan::runs(&self.steps, &self.manual_runs, self.vip)
    }

    /// What decides a host's script: the indexes of its steps, and whether it is only being cleaned up.
    pub fn script_key(&self, host: &HostName) -> (Vec<usize>, bool) {
        let is_its = |at: &usize| self.steps[*at].runs_on_hosts() && self.steps[*at].hosts.has(host);
        ((0..self.steps.len()).filter(is_its).collect(), self.leaving.has(host))
    }

    pub fn script(&self, host: &str) -> String {
        let (steps, is_leaving) = HostName::parse(host).map(|host| self.script_key(&host)).unwrap_or_default();
        let steps: Vec<_> = steps.into_iter().map(|at| &self.steps[at]).collect();
        script(&steps, &self.artifacts, (!is_leaving).then_some(&self.joined_file))
    }

    pub fn keep_only(&mut self, host: &str) {
        self.artifacts.retain_mut(|artifact| artifact.hosts.narrow_to(host));
        self.steps.retain_mut(|step| step.hosts.narrow_to(host));
        self.installed.iter_mut().for_each(|installed| installed.keep_only(host));
        self.manual_runs.keep_only(host);
        self.steps = Plan { steps: std::mem::take(&mut self.steps) }.into_steps();
    }
}
