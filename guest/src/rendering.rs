//! Renders a cluster that has passed the rules: its balancer, its certificates' names and its user data.

use crate::balancers::{self, certificates};
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{Cluster, State, names_of};
use crate::plan::dials;
use crate::plan::teardown::{self, Extent};
use crate::rules::document::exposed_secret;
use crate::rules::endpoint::proxied_endpoint;
use crate::state::{Artifact, Installed, Purpose, Step};
use crate::values::HostSet;
use crate::{cloud_init, observe};

#[derive(Default)]
pub struct Rendering {
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<Step>,
    /// What the cluster has afterwards. Absent if that is nothing.
    pub installed: Option<Installed>,
    /// Hosts whose steps only clean up, and so apply whether or not they are still in the cluster.
    pub leaving: HostSet,
}

pub fn render(cluster: &Cluster, findings: &mut Findings) -> Rendering {
    let (balancer, mut job) = (balancers::installer(cluster), Job::new(cluster, findings));
    certificates::install(&mut job);
    let minor_artifacts = job.artifacts.len();
    balancer.install(&mut job);
    job.artifacts.rotate_left(minor_artifacts);
    job.plan.put_checks_first();

    let unwanted = cluster.hosts.iter().filter(|host| !cluster.balancer.stays_while(host.state));
    let unwanted = names_of(unwanted);
    let leaving = names_of(cluster.hosts.iter().filter(|host| host.state == State::Absent));
    if !unwanted.is_empty() {
        let footprint = balancer.footprint(cluster, &unwanted, Extent::SomeHosts);
        teardown::take_off(&mut job.plan, cluster, &unwanted, Extent::SomeHosts, &footprint);
        teardown::put_back(&mut job.plan, cluster, &leaving, Extent::SomeHosts);
    }
    cloud_init::install(&mut job);
    exposed_secret::check(&job.artifacts, job.findings);
    proxied_endpoint::check(cluster, &job.plan.steps, job.findings);
    dials::of_cluster(&mut job.installed, cluster, job.joining_address);
    // A template of the user's may add a port or change an election, which only its output shows.
    if cluster.document.templates.is_some() {
        let last_forms = job.artifacts.iter().filter(|artifact| artifact.purpose != Purpose::BootstrapPod);
        job.installed.correct_with(observe::artifacts(last_forms, &names_of(cluster.placement())).finish());
    }
    Rendering {
        installed: Some(job.installed.finish()),
        artifacts: job.artifacts,
        steps: job.plan.into_steps(),
        leaving,
    }
}
