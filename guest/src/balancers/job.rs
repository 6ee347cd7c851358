//! One rendering of a cluster.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::certificates;
use crate::artifact::{Artifact, sha256};
use crate::cloud_init;
use crate::findings::Findings;
use crate::model::{Cluster, Host, names_of};
use crate::ordering::Arrange;
use crate::plan::teardown::{self, Extent};
use crate::plan::{Container, Plan, Step};
use crate::rules::endpoint::proxied_endpoint;
use crate::rules::input::exposed_secret;
use crate::syntax::passwords;
use crate::templates::Templates;
use crate::values::HostSet;

pub struct Job<'j> {
    pub cluster: &'j Cluster<'j>,
    pub artifacts: Vec<Artifact>,
    pub plan: Plan,
    /// For faults that only rendering shows: a user's template, or the size of the result.
    pub findings: &'j mut Findings,
    templates: Templates<'j>,
}

#[derive(Default)]
pub struct Rendering {
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<Step>,
    /// Hosts whose steps only clean up, and so apply whether or not they are still in the cluster.
    pub leaving: HostSet,
}

pub fn render(cluster: &Cluster, findings: &mut Findings) -> Rendering {
    let templates = Templates::new(cluster, findings);
    let mut job = Job { cluster, artifacts: Vec::new(), plan: Plan::default(), findings, templates };
    certificates::install(&mut job);
    let minor_artifacts = job.artifacts.len();
    cluster.balancer.install(&mut job);
    job.artifacts.rotate_left(minor_artifacts);
    job.plan.put_checks_first();

    let unwanted = cluster.hosts.iter().filter(|host| !cluster.balancer.stays_while(host.state));
    let unwanted = names_of(unwanted);
    let leaving = names_of(cluster.hosts.iter().filter(|host| host.state == crate::model::State::Absent));
    if !unwanted.is_empty() {
        teardown::take_off(&mut job.plan, cluster, &unwanted, Extent::SomeHosts);
        teardown::put_back(&mut job.plan, cluster, &leaving, Extent::SomeHosts);
    }
    cloud_init::install(&mut job);
    exposed_secret::check(&job.artifacts, job.findings);
    proxied_endpoint::check(cluster, &job.plan.steps, job.findings);
    Rendering { artifacts: job.artifacts, steps: job.plan.into_steps(), leaving }
}

impl Job<'_> {
    /// Renders a template. If the user's version of it fails, that is reported and the text is empty.
    pub fn text(&mut self, template: &str, context: Json) -> String {
        self.templates.render(template, context, self.findings)
    }

    /// Renders a manifest with a label that changes whenever the text does. A template of the user's may leave it out.
    pub fn labelled(&mut self, template: &str, mut context: Json) -> (String, Option<String>) {
        const ID_MARK: &str = "fairlead-manifest-id-goes-here";
        context["manifestId"] = ID_MARK.into();
        let text = self.text(template, context);
        // With a letter in front, YAML never takes it for a number.
        let id = format!("m{}", &sha256(&text)[..15]);
        (text.replace(ID_MARK, &id), text.contains(ID_MARK).then_some(id))
    }

    /// Renders a static pod, whose container has the template's name.
    pub fn static_pod(&mut self, name: &str, context: Json) -> (String, Container) {
        let (manifest, manifest_id) = self.labelled(&format!("{name}.yaml"), context);
        (manifest, Container { name: name.into(), manifest_id })
    }

    /// Whether the user's own text has put a password into what was rendered. The built-in text is not searched.
    pub fn has_password(&self, text: &str) -> bool {
        let path = self.cluster.balancer.tuning(self.cluster).and_then(|tuning| tuning.path);
        (self.cluster.document.templates.is_some() || path.is_some()) && passwords::any_in(text)
    }

    /// A file of rendered text, which is secret if it holds a password.
    pub fn file(&self, id: impl Into<String>, hosts: &HostSet, path: impl Into<String>, text: String) -> Artifact {
        let is_secret = self.has_password(&text);
        Artifact::file(id, hosts, path, text).secret_if(is_secret)
    }

    /// Keeps an artifact, unless it is a file for no hosts.
    pub fn keep(&mut self, artifact: Artifact) {
        if artifact.path.is_none() || !artifact.hosts.is_empty() {
            self.artifacts.push(artifact);
        }
    }
}

/// Groups hosts that have the same `key`, so that each group is rendered once. With more than one group, each gets
/// an id suffix from its first host.
pub fn group_hosts<'h, 'a: 'h, K: Ord>(
    hosts: impl IntoIterator<Item = &'h Host<'a>>,
    key: impl Fn(&'h Host<'a>) -> K,
) -> Vec<(String, HostSet, K)> {
    let mut groups: BTreeMap<K, Vec<&Host>> = BTreeMap::new();
    hosts.into_iter().for_each(|host| groups.entry(key(host)).or_default().push(host));
    let is_shared = groups.len() == 1;
    let group = |(key, hosts): (K, Vec<&Host>)| {
        (if is_shared { String::new() } else { format!("-{}", hosts[0].name) }, names_of(hosts), key)
    };
    let mut groups: Vec<_> = groups.into_iter().map(group).collect();
    groups.arrange_by(|left, right| left.0.cmp(&right.0));
    groups
}
