//! A rendering in progress, to which a balancer adds its artifacts and steps.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use serde_json::Value as Json;

use crate::findings::Findings;
use crate::model::{Cluster, Host, names_of};
use crate::order::Order;
use crate::plan::{Plan, Route};
use crate::secrets::passwords;
use crate::state::{Action, Artifact, Container, Fact, Installed, Phase, Purpose, Statement, Step, When, sha256};
use crate::templates::Templates;
use crate::values::HostSet;

/// What a job comes to.
pub struct Rendering {
    pub artifacts: Vec<Artifact>,
    /// The steps that start the balancer where there is none. They move no client and remove nothing.
    pub steps: Vec<Step>,
    /// What the cluster has afterwards.
    pub installed: Installed,
    pub images: BTreeSet<String>,
}

pub struct Job<'j> {
    pub cluster: &'j Cluster<'j>,
    pub artifacts: Vec<Artifact>,
    pub plan: Plan,
    /// What the cluster has once the plan is done.
    pub installed: Statement,
    /// Those that the built-in templates are given.
    pub images: BTreeSet<String>,
    /// Where the domain leads on a host that is joining, unless that is left to DNS.
    pub joining_address: Option<IpAddr>,
    /// For faults that only rendering shows: a user's template, or the size of the result.
    pub findings: &'j mut Findings,
    templates: Templates<'j>,
}

impl<'j> Job<'j> {
    pub fn new(cluster: &'j Cluster<'j>, findings: &'j mut Findings) -> Self {
        let templates = Templates::new(cluster, findings);
        Self {
            cluster,
            artifacts: Vec::new(),
            plan: Plan::default(),
            installed: Statement::default(),
            images: BTreeSet::new(),
            joining_address: None,
            findings,
            templates,
        }
    }

    /// Renders a template. If the user's version of it fails, that is reported and the text is empty.
    pub fn text(&mut self, template: &str, context: Json) -> String {
        self.templates.render(template, context, self.findings)
    }

    /// Renders a manifest with a label that changes whenever the text does. A template of the user's may leave it out.
    pub fn labelled(&mut self, template: &str, mut context: Json) -> (String, Option<String>) {
        const ID_MARK: &str = "fairlead-manifest-id-goes-here";
        self.images.extend(context["image"].as_str().map(Into::into));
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
        let has_path = self.cluster.proxies().any(|tuning| tuning.path.is_some() || !tuning.listeners.is_empty());
        (self.cluster.document.templates.is_some() || has_path) && passwords::any_in(text)
    }

    /// A file of rendered text, which is secret if it holds a password.
    pub fn file(
        &self,
        id: impl Into<String>,
        purpose: Purpose,
        hosts: &HostSet,
        path: impl Into<String>,
        text: String,
    ) -> Artifact {
        let is_secret = self.has_password(&text);
        Artifact::file(id, purpose, hosts, path, text).secret_if(is_secret)
    }

    /// Sends the endpoint's domain to `address` on the nodes that have yet to join, or to the first of `candidates` that
    /// answers.
    pub fn map_domain_for_joining(&mut self, address: IpAddr, candidates: Vec<String>, why: String) {
        let cluster = self.cluster;
        if let Some(domain) = cluster.endpoint.domain {
            let action = Action::SetHostsEntry { name: domain.to_string(), address, candidates };
            let step = Step::new("prepare-hosts-entry", Phase::Prepare, cluster.node_names(), action, why);
            self.plan.add(step.when(When::not_joined(cluster.distribution)));
        }
        self.joining_address = Some(address);
    }

    /// The test that the API answers through the balancer.
    pub fn test_of_balancer(&self) -> Option<Action> {
        Some(Route::balanced(&self.installed.cluster)?.test(&self.installed.cluster))
    }

    /// Keeps an artifact, and states that its hosts have that file.
    pub fn own(&mut self, file: Artifact) {
        file.as_owned_file().into_iter().for_each(|owned| self.installed.add(&file.hosts, Fact::File(owned)));
        self.keep(file);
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
    groups.order_by(|left, right| left.0.cmp(&right.0));
    groups
}
