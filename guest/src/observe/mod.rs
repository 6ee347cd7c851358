//! Reads what is installed from the hosts' files, or from the artifacts of a saved response.

mod clients;
pub mod facts;
mod files;
mod haproxy;
pub mod haproxy_sections;
mod host;
pub mod keepalived;
pub mod kube_vip;
pub mod nginx;
mod objects;
pub mod pod;
pub mod ports;
mod saved;
mod stated;
#[cfg(test)]
mod tests;

pub use files::{Files, HostFiles, texts};
pub use host::{HAPROXY_CONFIG, KEEPALIVED_CONFIG, is_manifest_of_pod, main_file, place_of};
pub use saved::Saved;

use std::collections::BTreeMap;

use crate::order::IntoOrdered;
use crate::state::{Artifact, Fact, Installed, Kind, Purpose, Statement};
use crate::values::{HostName, HostSet};

/// What is known of a cluster beside its files.
pub struct Surroundings<'s> {
    /// Those of them whose files are not given are unknown.
    pub hosts: &'s HostSet,
    pub servers: &'s HostSet,
    /// The names to look up in `/etc/hosts`, beside those that the host's own clients dial.
    pub domains: &'s [&'s str],
    pub static_pod_dir: &'s str,
}

pub fn hosts(files: &BTreeMap<HostName, Files>, surroundings: &Surroundings) -> Installed {
    let mut installed = Statement::default();
    installed.unknown_hosts = surroundings.hosts.filter(|name| !files.contains_key(name));
    for (name, files) in files {
        let host = HostSet::one(name);
        host::read(files, &host, surroundings.servers, surroundings.static_pod_dir, &mut installed);
        let dials = clients::dials(files, surroundings.servers.has(name));
        let names = clients::names(files, &dials, surroundings.domains).into_iter().map(Fact::Name);
        dials.into_iter().map(Fact::Client).chain(names).for_each(|fact| installed.add(&host, fact));
    }
    installed.finish()
}

/// What a cluster has once these artifacts are in place. A DaemonSet among them runs on `servers`.
pub fn artifacts<'a>(artifacts: impl Iterator<Item = &'a Artifact>, servers: &HostSet) -> Statement {
    let mut installed = Statement::default();
    let (files, others): (Vec<_>, Vec<_>) = artifacts.partition(|artifact| artifact.kind == Kind::File);
    let pod = files.iter().find(|file| file.purpose == Purpose::StaticPod).and_then(|pod| pod.path.as_ref());
    let pod_dir = pod.and_then(|path| path.rsplit_once('/')).map_or("", |(folder, _)| folder);
    for (hosts, own) in HostSet::partition(files.iter().map(|file| &file.hosts)) {
        let own = own.into_iter().filter_map(|at| Some((files[at].path.as_deref()?, &*files[at].content)));
        host::read(&own.into_map(), &hosts, servers, pod_dir, &mut installed);
    }
    let manifests = others.into_iter().filter(|artifact| artifact.kind == Kind::Manifest);
    objects::read_managed(manifests.map(|manifest| &*manifest.content), &mut installed);
    installed
}
