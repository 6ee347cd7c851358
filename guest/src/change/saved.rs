//! A response that `render` gave earlier, perhaps in another release, as the state before a change.

use super::before::{Before, Footprint};
use crate::artifact::{Artifact, Kind};
use crate::balancers::{Entry, Type};
use crate::ordering::Arrange;
use crate::plan::teardown::{Thing, Trace};
use crate::plan::{Action, ObjectRef, Target};
use crate::syntax::{self, Budget, Node, Span, passwords};
use crate::values::{HostName, HostSet, Mode, Scalar};

impl Before<'static> {
    pub fn is_saved(node: &Node) -> bool {
        ["ok", "artifacts", "plan"].iter().all(|key| node.entry(key).is_some())
    }

    /// Nothing if it is not the response of a rendering that succeeded.
    pub fn saved(response: &Node) -> Option<Self> {
        let kind = scalar::<Type>(response.get("balancer")).filter(|_| response.get("ok").is_true())?;
        let artifacts: Vec<_> = response.get("artifacts").items().iter().map(artifact).collect::<Option<_>>()?;
        let steps: Vec<_> = response.get("plan").items().iter().map(|step| (step.to_json(), hosts(step))).collect();
        let is_for_certificates = |artifact: &&Artifact| matches!(&*artifact.id, "kubeadm-config" | "tls-san-config");
        let own_files =
            || artifacts.iter().filter(|artifact| artifact.kind == Kind::File && !is_for_certificates(artifact));
        let servers = all_hosts(artifacts.iter().filter(is_for_certificates).map(|artifact| &artifact.hosts));
        let placement =
            if kind == Type::KubeVip { servers.clone() } else { all_hosts(own_files().map(|file| &file.hosts)) };

        let url = response.at("endpoint.url").str();
        let vip = scalar(response.at("endpoint.address")).filter(|_| kind.entry() == Entry::Vip);
        let started = response.get("plan").items().iter().rev().filter(|step| step.get("action").is("start-service"));
        let services =
            started.filter_map(|step| step.get("service").str()).map(|service| Thing::Service(service.into()));
        let mut traces = Vec::new();
        for trace in
            services.map(|service| Trace::new(&placement, service)).chain(own_files().rev().flat_map(file_traces))
        {
            Trace::merge_into(&mut traces, trace);
        }
        traces.extend(deletion(&artifacts, &servers, response));
        traces.extend(vip.map(|vip| Trace::new(&placement, Thing::Address(vip))));
        // A container stops only after all that keeps it running is gone.
        traces.arrange_by_key(|trace| matches!(trace.thing, Thing::Container(_) | Thing::Address(_)));

        Some(Self {
            kind,
            url: url.map(str::to_owned),
            port: url.and_then(|url| Scalar::parse(url.rsplit(':').next()?)),
            vip,
            cert_names: response.at("endpoint.certSANs").items().iter().filter_map(scalar).collect(),
            hosts: all_hosts(steps.iter().map(|(_, hosts)| hosts).chain([&servers])),
            active_servers: servers.clone(),
            servers,
            placement,
            footprint: Footprint::Saved(traces),
            artifacts,
            steps,
        })
    }
}

fn scalar<T: Scalar>(node: &Node) -> Option<T> {
    T::parse(node.str()?)
}

fn hosts(node: &Node) -> HostSet {
    node.get("hosts").items().iter().filter_map(scalar::<HostName>).collect()
}

fn all_hosts<'s>(sets: impl Iterator<Item = &'s HostSet>) -> HostSet {
    sets.flat_map(|set| set.iter().cloned()).collect()
}

fn artifact(node: &Node) -> Option<Artifact> {
    let content = node.get("content").raw()?;
    Some(Artifact {
        hosts: hosts(node),
        path: scalar(node.get("path")),
        mode: node.get("mode").str().and_then(|mode| u16::from_str_radix(mode, 8).ok()).map(Mode),
        // The release that saved it may have missed a password.
        secret: node.get("secret").is_true() || passwords::any_in(content),
        ..Artifact::new(node.get("id").str()?, scalar(node.get("kind"))?, content.into())
    })
}

fn file_traces(file: &Artifact) -> Vec<Trace> {
    let things = file
        .path
        .iter()
        .map(|path| Thing::File(path.clone()))
        .chain(file.static_pod().map(|name| Thing::Container(name.into())));
    things.map(|thing| Trace::new(&file.hosts, thing)).collect()
}

fn deletion(artifacts: &[Artifact], servers: &HostSet, response: &Node) -> Option<Trace> {
    let mut objects = Vec::new();
    for artifact in artifacts.iter().filter(|artifact| artifact.holds_objects()) {
        for object in syntax::parse(&artifact.content, Span::NONE, &mut Budget::default()).ok()? {
            let text = |keys| object.at(keys).str();
            objects.push(ObjectRef::new(
                text("apiVersion")?,
                text("kind")?,
                text("metadata.namespace"),
                text("metadata.name")?,
            ));
        }
        objects.extend(artifact.path.as_deref().map(ObjectRef::addon));
    }
    let in_cluster = response.get("plan").items().iter().find(|step| step.get("target").is("cluster"));
    let kubeconfig = in_cluster.and_then(|step| scalar::<String>(step.get("kubeconfig")));
    let (target, hosts) = if kubeconfig.is_some() {
        (Target::Cluster, servers.clone())
    } else {
        (Target::ManagementCluster, HostSet::default())
    };
    let is_needed = !objects.is_empty();
    is_needed.then(|| {
        Trace::undone_by(
            "delete-objects",
            target,
            &hosts,
            Action::Delete { objects, kubeconfig },
            "They are no longer wanted.",
        )
    })
}
