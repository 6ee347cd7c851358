//! Artifacts and steps, as a whole or for one host.

use std::net::IpAddr;

use crate::artifact::Artifact;
use crate::balancers::Rendering;
use crate::change::allow_shown;
use crate::model::Cluster;
use crate::plan::{self, Chores, Occasion, Plan, Run, Step};
use crate::script::script;
use crate::values::{HostName, HostSet, Scalar};

pub struct Work {
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<Step>,
    /// What to print, for a format that takes more than the response to make.
    pub printed: Option<String>,
    leaving: HostSet,
    joined_file: String,
    chores: Chores,
    vip: Option<IpAddr>,
}

impl Work {
    pub fn new(cluster: &Cluster, Rendering { artifacts, mut steps, leaving }: Rendering, occasion: &Occasion) -> Self {
        allow_shown(&mut steps, cluster);
        let (joined_file, chores) = (cluster.distribution.kubelet_kubeconfig(), Chores::new(cluster, occasion));
        Self { artifacts, steps, leaving, printed: None, joined_file, chores, vip: cluster.vip() }
    }

    pub fn runs(&self) -> Vec<Run> {
        plan::runs(&self.steps, &self.chores, self.vip)
    }

    /// What decides a host's script: the indexes of its steps, and whether it is only being cleaned up.
    pub fn share_of(&self, host: &HostName) -> (Vec<usize>, bool) {
        let is_its = |at: &usize| self.steps[*at].runs_on_hosts() && self.steps[*at].hosts.has(host);
        ((0..self.steps.len()).filter(is_its).collect(), self.leaving.has(host))
    }

    pub fn script(&self, host: &str) -> String {
        let (steps, is_leaving) = HostName::parse(host).map(|host| self.share_of(&host)).unwrap_or_default();
        let steps: Vec<_> = steps.into_iter().map(|at| &self.steps[at]).collect();
        script(&steps, &self.artifacts, (!is_leaving).then_some(&self.joined_file))
    }

    pub fn keep_only(&mut self, host: &str) {
        self.artifacts.retain_mut(|artifact| artifact.hosts.narrow_to(host));
        self.steps.retain_mut(|step| step.hosts.narrow_to(host));
        self.chores.keep_only(host);
        self.steps = Plan { steps: std::mem::take(&mut self.steps) }.into_steps();
    }
}
