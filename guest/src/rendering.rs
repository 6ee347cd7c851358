//! Renders a cluster that has passed the rules: its balancer, its certificates' names and its user data.

use std::mem::take;

use crate::balancers::{self, certificates};
use crate::findings::Findings;
use crate::findings::input::invalid_template;
use crate::job::{Job, Rendering};
use crate::model::{Cluster, names_of};
use crate::order::IntoOrdered;
use crate::plan::dials;
use crate::rules::document::exposed_secret;
use crate::state::{Artifact, Installed, Kind, Purpose};
use crate::{cloud_init, observe};

pub fn render(cluster: &Cluster, findings: &mut Findings) -> Rendering {
    let (balancer, mut job) = (balancers::installer(cluster), Job::new(cluster, findings));
    job.installed.cluster = dials::members(cluster);
    certificates::install(&mut job);
    let minor_artifacts = job.artifacts.len();
    balancer.install(&mut job);
    balancers::install_proxy_beside(&mut job);
    dials::on_nodes(&mut job.installed, cluster);
    job.artifacts.rotate_left(minor_artifacts);
    job.plan.put_checks_first();

    dials::of_cluster(&mut job.installed, cluster, job.joining_address);
    // A template of the user's may add a port or change an election, which only its output shows.
    if cluster.document.templates.is_some() {
        let last_forms = job.artifacts.iter().filter(|artifact| artifact.purpose != Purpose::BootstrapPod);
        job.installed.correct_with(observe::artifacts(last_forms, &names_of(cluster.placement())).finish());
        let is_manifest = |it: &&Artifact| {
            matches!(it.purpose, Purpose::StaticPod | Purpose::BootstrapPod) || it.purpose.holds_objects()
        };
        job.images =
            job.artifacts.iter().filter(is_manifest).flat_map(|it| observe::pod::images(&it.content)).into_set();
    }
    let files = job.artifacts.iter_mut().filter(|artifact| artifact.kind == Kind::File);
    files.for_each(|file| file.note_when(&job.plan.steps));
    let installed = take(&mut job.installed).finish();
    if cluster.document.templates.is_some() {
        require_stated(cluster, &installed, job.findings);
    }
    let (artifacts, steps, images) = (take(&mut job.artifacts), take(&mut job.plan.steps), take(&mut job.images));
    let mut rendering = Rendering { installed, artifacts, steps, images };
    rendering.artifacts.extend(cloud_init::user_data(&mut job, &rendering));
    exposed_secret::check(&rendering.artifacts, findings);
    rendering
}

/// A template that replaces a whole file or block may know nothing of a field that the document uses.
fn require_stated(cluster: &Cluster, installed: &Installed, findings: &mut Findings) {
    let proxies = || installed.programs().filter(|program| program.claims.is_empty());
    let is_open =
        |port| proxies().all(|it| it.partial) || proxies().flat_map(|it| &it.listeners).any(|it| it.covers(port));
    let ports = cluster.proxies().flat_map(|tuning| tuning.further_ports().collect::<Vec<_>>());
    let ports =
        ports.filter(|open| cluster.balancer.entry().is_on_hosts() && !is_open(open.port)).map(|open| open.path);
    let is_held = |vip| installed.programs().any(|program| program.partial || program.claim_on(vip).is_some());
    for path in ports.chain(cluster.vips().skip(1).filter(|(vip, _)| !is_held(*vip)).map(|(_, path)| path.into())) {
        let hint = "Extend the built-in template, and call `super()` in its blocks; or add it to your own.";
        findings.add(invalid_template::RULE.finding("templates", format!("your templates leave `{path}` out"), hint));
    }
}
