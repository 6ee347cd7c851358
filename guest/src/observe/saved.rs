//! A response that `render` gave earlier, perhaps in another release.

use super::host::place_of;
use super::{objects, pod, stated};
use crate::order::IntoOrdered;
use crate::secrets::passwords;
use crate::state::installed::{Client, Dial, HostLabels, HostsEntry, Program, Runner};
use crate::state::{Artifact, Fact, Installed, Kind, Purpose, Statement};
use crate::syntax::Node;
use crate::values::{HostName, HostSet, Mode};

pub struct Saved {
    /// As far as its artifacts and steps tell.
    pub installed: Installed,
    pub artifacts: Vec<Artifact>,
    /// The control-plane hosts.
    pub servers: HostSet,
}

impl Saved {
    pub fn is_response(node: &Node) -> bool {
        ["ok", "artifacts", "plan"].iter().all(|key| node.entry(key).is_some())
    }

    /// Nothing if it is not the response of a rendering that succeeded.
    pub fn read(response: &Node) -> Option<Self> {
        let artifacts = response.get("artifacts").items().iter().map(artifact).collect::<Option<Vec<_>>>();
        let mut artifacts = artifacts.filter(|_| response.get("ok").is_true())?;
        let (steps, stated) = (response.get("plan").items(), response.get("installed"));
        if stated.is_map() {
            let purposes = response.get("artifacts").items().iter().map(|artifact| artifact.get("purpose").parsed());
            artifacts
                .iter_mut()
                .zip(purposes)
                .for_each(|(artifact, purpose)| artifact.purpose = purpose.unwrap_or(artifact.purpose));
            let installed = stated::read(stated, &artifacts)?;
            artifacts.iter_mut().for_each(|artifact| learn_purpose(artifact, &installed));
            return Some(Self { servers: installed.cluster.server_hosts(), installed, artifacts });
        }
        mark_bootstrap_pods(&mut artifacts, steps);
        let names_files = || artifacts.iter().filter(|file| file.purpose == Purpose::CertificateNames);
        let servers = HostSet::union_of(&names_files().map(|file| file.hosts.clone()).collect::<Vec<_>>());
        // The plan takes the VIP from a draining server, which then runs no pod of a DaemonSet.
        let holders =
            with_action(steps, "remove-address").fold(servers.clone(), |rest, step| rest.without(&Self::hosts(step)));

        let is_delivered =
            |artifact: &&Artifact| steps.iter().any(|step| step.get("artifact").str() == Some(&artifact.id));
        let delivered =
            artifacts.iter().filter(is_delivered).filter(|artifact| artifact.purpose != Purpose::BootstrapPod);
        let mut installed = super::artifacts(delivered, &holders);
        names_files().for_each(|file| add_kubeadms_clients(file, &mut installed));
        add_steps(steps, &mut installed);
        let installed = installed.finish();
        artifacts.iter_mut().for_each(|artifact| learn_purpose(artifact, &installed));
        Some(Self { installed, artifacts, servers })
    }

    /// The hosts of an artifact or a step.
    pub fn hosts(node: &Node) -> HostSet {
        node.get("hosts").items().iter().filter_map(Node::parsed::<HostName>).collect()
    }
}

fn with_action<'n, 'a>(steps: &'n [Node<'a>], action: &str) -> impl Iterator<Item = &'n Node<'a>> {
    steps.iter().filter(move |step| step.get("action").is(action))
}

fn artifact(node: &Node) -> Option<Artifact> {
    let (id, content) = (node.get("id").str()?, node.get("content").raw()?);
    let other = |purpose| Artifact { hosts: Saved::hosts(node), ..Artifact::new(id, purpose, content.into()) };
    let artifact = match node.get("kind").parsed()? {
        Kind::File => {
            let path = node.get("path").str()?;
            Artifact::file(id, place_of(path).unwrap_or(Purpose::Support), &Saved::hosts(node), path, content.into())
        }
        Kind::Manifest => other(objects::purpose(&pod::objects(content))),
        Kind::CloudInit => other(Purpose::UserData),
        Kind::Request => other(Purpose::ProviderRequest),
    };
    let mode = node.get("mode").str().and_then(|mode| u16::from_str_radix(mode, 8).ok()).map(Mode);
    // The release that saved it may have missed a password.
    Some(Artifact { mode, secret: node.get("secret").is_true() || passwords::any_in(content), ..artifact })
}

/// A bootstrap pod is one that the plan writes only before its host has joined.
fn mark_bootstrap_pods(artifacts: &mut [Artifact], steps: &[Node]) {
    for pod in artifacts.iter_mut().filter(|artifact| artifact.purpose == Purpose::StaticPod) {
        let mut writes = with_action(steps, "write-file").filter(|step| step.get("artifact").str() == Some(&pod.id));
        if writes.all(|step| step.get("phase").is("prepare")) {
            pod.purpose = Purpose::BootstrapPod;
        }
    }
}

fn learn_purpose(artifact: &mut Artifact, installed: &Installed) {
    let Some((path, setup)) = artifact.path.as_ref().zip(artifact.hosts.first().and_then(|host| installed.on(host)))
    else {
        return;
    };
    if let Some(file) = setup.files.iter().find(|file| (&file.path, &file.sha256) == (path, &artifact.sha256)) {
        artifact.purpose = file.purpose;
    }
    artifact.container = setup.programs.iter().find_map(|Program { runner, .. }| match runner {
        Runner::StaticPod { manifest, container, .. } if manifest == path => Some(container.clone()),
        _ => None,
    });
}

/// kubeadm writes its `controlPlaneEndpoint` into `admin.conf` and `cluster-info`.
fn add_kubeadms_clients(file: &Artifact, installed: &mut Statement) {
    for config in pod::objects(&file.content) {
        let Some(url) = config.get("controlPlaneEndpoint").str().map(|endpoint| format!("https://{endpoint}")) else {
            continue;
        };
        installed.add(&file.hosts, Fact::Client(Dial::new(Client::Admin, &url)));
        installed.clients.push(Dial::new(Client::ClusterInfo, url));
    }
}

/// What is in no artifact. Steps that depend on whether a host has joined are for hosts on their way in or out.
fn add_steps(steps: &[Node], installed: &mut Statement) {
    for step in steps.iter().filter(|step| step.get("when").is("always")) {
        let (hosts, text) = (Saved::hosts(step), |key| step.get(key).str());
        match (text("action").unwrap_or_default(), text("server")) {
            ("set-kubeconfig-server" | "set-agent-server", Some(url)) => {
                installed.add(&hosts, Fact::Client(Dial::new(Client::Kubelet, url)));
            }
            ("set-kube-proxy-server", Some(url)) => installed.clients.push(Dial::new(Client::KubeProxy, url)),
            ("set-hosts-entry", _) => {
                let Some((name, address)) = text("name").zip(step.get("address").parsed()) else { continue };
                installed.add(&hosts, Fact::Name(HostsEntry { name: name.to_lowercase(), address }));
            }
            ("label", _) => step
                .get("objects")
                .items()
                .iter()
                .filter_map(|object| labels(step, object))
                .for_each(|(host, labels)| installed.add(&HostSet::one(&host), Fact::Labels(labels))),
            _ => {}
        }
    }
}

/// Only the objects of a management cluster have a namespace.
fn labels(step: &Node, object: &Node) -> Option<(HostName, HostLabels)> {
    let text = |key| object.get(key).str().map(String::from);
    let labels =
        step.get("labels").entries().iter().map(|label| Some((label.key.to_string(), label.node.str()?.into())));
    let labels = labels.collect::<Option<Vec<_>>>()?.into_iter().into_map();
    let labels = HostLabels {
        api_version: text("apiVersion")?,
        kind: text("kind")?,
        namespace: text("namespace")?,
        name: None,
        labels,
    };
    Some((object.get("name").parsed()?, labels))
}
