//! A response that `render` gave earlier, perhaps in another release, as the state before a change.

use super::before::{Before, Footprint};
use crate::balancers::Type;
use crate::model::Entry;
use crate::observe::Saved;
use crate::plan::teardown::{Thing, Trace};
use crate::state::{Action, Artifact, Installed, Kind, ObjectRef, Purpose, Target};
use crate::syntax::Node;
use crate::values::{HostSet, Scalar};

impl Before<'static> {
    /// Nothing if it is not the response of a rendering that succeeded.
    pub fn saved(response: &Node) -> Option<Self> {
        let kind = scalar::<Type>(response.get("balancer"))?;
        let Saved { installed, artifacts, servers } = Saved::read(response)?;
        let steps: Vec<_> =
            response.get("plan").items().iter().map(|step| (step.to_json(), Saved::hosts(step))).collect();
        let own_files =
            || artifacts.iter().filter(|file| file.kind == Kind::File && file.purpose != Purpose::CertificateNames);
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
        traces.extend(deletion(&installed, &artifacts, &servers, response));
        traces.extend(vip.map(|vip| Trace::new(&placement, Thing::Address(vip))));
        // A container stops only after all that keeps it running is gone.
        traces.sort_by_key(|trace| matches!(trace.thing, Thing::Container(_) | Thing::Address(_)));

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

fn all_hosts<'s>(sets: impl Iterator<Item = &'s HostSet>) -> HostSet {
    sets.flat_map(|set| set.iter().cloned()).collect()
}

fn file_traces(file: &Artifact) -> Vec<Trace> {
    let things = file
        .path
        .iter()
        .map(|path| Thing::File(path.clone()))
        .chain(file.static_pod().map(|name| Thing::Container(name.into())));
    things.map(|thing| Trace::new(&file.hosts, thing)).collect()
}

fn deletion(installed: &Installed, artifacts: &[Artifact], servers: &HostSet, response: &Node) -> Option<Trace> {
    let applied_files =
        artifacts.iter().filter(|artifact| artifact.holds_objects()).filter_map(|file| file.path.as_deref());
    let objects = installed.objects.iter().map(|owned| owned.object.clone());
    let objects: Vec<_> = objects.chain(applied_files.map(ObjectRef::addon)).collect();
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
