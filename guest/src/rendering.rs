//! Renders a cluster that has passed the rules: its balancer, its certificates' names and its user data.

use crate::balancers::{self, certificates};
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{Cluster, names_of};
use crate::plan::dials;
use crate::rules::document::exposed_secret;
use crate::state::{Artifact, Installed, Purpose, Step};
use crate::{cloud_init, observe};

pub struct Rendering {
    pub artifacts: Vec<Artifact>,
    /// The steps that start the balancer where there is none. They move no client and remove nothing.
    pub steps: Vec<Step>,
    /// What the cluster has afterwards.
    pub installed: Installed,
}

pub fn render(cluster: &Cluster, findings: &mut Findings) -> Rendering {
    let (balancer, mut job) = (balancers::installer(cluster), Job::new(cluster, findings));
    job.installed.cluster = dials::members(cluster);
    certificates::install(&mut job);
    let minor_artifacts = job.artifacts.len();
    balancer.install(&mut job);
    job.artifacts.rotate_left(minor_artifacts);
    job.plan.put_checks_first();

    cloud_init::install(&mut job);
    exposed_secret::check(&job.artifacts, job.findings);
    dials::of_cluster(&mut job.installed, cluster, job.joining_address);
    // A template of the user's may add a port or change an election, which only its output shows.
    if cluster.document.templates.is_some() {
        let last_forms = job.artifacts.iter().filter(|artifact| artifact.purpose != Purpose::BootstrapPod);
        job.installed.correct_with(observe::artifacts(last_forms, &names_of(cluster.placement())).finish());
    }
    Rendering { installed: job.installed.finish(), artifacts: job.artifacts, steps: job.plan.steps }
}
