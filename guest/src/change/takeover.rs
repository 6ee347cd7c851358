//! Takes over hosts whose present files are known, such as those that KubeKey or kubespray set up.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::losses;
use super::narrow::narrow;
use crate::artifact::Artifact;
use crate::balancers::Rendering;
use crate::document::Text;
use crate::findings::Findings;
use crate::model::Cluster;
use crate::ordering::Arrange;
use crate::plan::teardown::{self, Thing, Trace};
use crate::plan::{Action, Plan, Step, Target, When};
use crate::rules::hosts::undefined_host;
use crate::values::{HostName, HostSet};

/// One host's files, by path.
pub type Files<'a> = BTreeMap<String, Text<'a>>;

/// The static pods that installers use for a balancer. Each one's container has the same name.
const KNOWN_PODS: [&str; 4] = ["haproxy", "nginx", "nginx-proxy", "kube-vip"];

pub fn take_over(cluster: &Cluster, wanted: Rendering, findings: &mut Findings) -> Rendering {
    let observed = cluster.document.observed.as_ref().and_then(|observed| observed.files.as_ref());
    let Some(observed) = observed.filter(|_| cluster.balancer.entry().is_on_hosts()) else { return wanted };
    let strangers: Vec<_> = observed.keys().filter(|name| cluster.host(name).is_none()).map(|name| &**name).collect();
    if !strangers.is_empty() {
        findings.add(undefined_host::finding(
            "observed.files",
            "`observed.files`",
            &strangers,
            cluster.hosts.iter().map(|host| &**host.name),
        ));
    }
    losses::report(cluster, observed, &wanted.artifacts, findings);

    let artifacts = wanted.artifacts;
    let pending = |step: &Step| {
        let is_done = |host: &HostName| {
            step.target == Target::Host
                && observed.get(host).is_some_and(|files| is_done(step, host, files, &artifacts))
        };
        Some(step.hosts.filter(|host| !is_done(host)))
    };
    let mut plan = Plan { steps: narrow(wanted.steps, pending) };
    teardown::make_way(&mut plan, cluster, &artifacts, leftovers(cluster, observed, &artifacts));
    Rendering { steps: plan.into_steps(), artifacts, leaving: wanted.leaving }
}

/// Only what the files prove counts as done.
fn is_done(step: &Step, host: &HostName, files: &Files, artifacts: &[Artifact]) -> bool {
    let text = |path: &str| files.get(path).map(|text| text.0);
    let is_there = |artifact: &Artifact| artifact.path.as_deref().and_then(text) == Some(&artifact.content);
    let own = || artifacts.iter().filter(|artifact| artifact.hosts.has(host) && !artifact.is_bootstrap_form());
    match (&step.when, &step.action) {
        (When::NotJoined { joined_file }, _) if text(joined_file).is_some() => true,
        (_, Action::WriteFile { artifact, .. } | Action::StartSpareProxy { artifact, .. }) => {
            artifacts.iter().any(|file| file.id == *artifact && is_there(file))
        }
        (_, Action::MakeDir { path, .. }) => {
            own().filter(|file| file.path.as_ref().is_some_and(|own| own.starts_with(path))).all(is_there)
        }
        (_, Action::PullImage { .. }) => own().filter(|file| file.static_pod().is_some()).all(is_there),
        (_, Action::SetKubeconfigServer { path, server }) => {
            let stated =
                text(path).into_iter().flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("server:"));
            all_are(stated.map(|stated| stated.trim().trim_matches(['"', '\''])), server)
        }
        (_, Action::SetHostsEntry { name, address }) => {
            let entries = text("/etc/hosts").into_iter().flat_map(str::lines).filter_map(|line| {
                let mut words = line.split('#').next()?.split_whitespace();
                words.next().filter(|_| words.any(|word| word.eq_ignore_ascii_case(name)))
            });
            all_are(entries, &address.to_string())
        }
        _ => false,
    }
}

fn all_are<'t>(mut found: impl Iterator<Item = &'t str>, wanted: &str) -> bool {
    found.next() == Some(wanted) && found.all(|other| other == wanted)
}

/// A host's balancer pods, each with its name, path and text.
pub fn old_pods<'f>(cluster: &Cluster, files: &'f Files) -> impl Iterator<Item = (&'static str, &'f str, &'f str)> {
    let folder = cluster.distribution.static_pod_dir() + "/";
    files.iter().filter_map(move |(path, text)| {
        let (stem, ending) = path.strip_prefix(&folder)?.split_once('.')?;
        let name = KNOWN_PODS.into_iter().find(|name| *name == stem && matches!(ending, "yaml" | "yml"))?;
        Some((name, &**path, text.0))
    })
}

fn leftovers(cluster: &Cluster, observed: &BTreeMap<HostName, Files>, artifacts: &[Artifact]) -> Vec<Trace> {
    let mut found: Vec<(Thing, Vec<HostName>)> = Vec::new();
    for (host, files) in observed {
        let is_rewritten =
            |path: &str| artifacts.iter().any(|file| file.path.as_deref() == Some(path) && file.hosts.has(host));
        for (name, path, text) in old_pods(cluster, files) {
            let is_free =
                |vip: &IpAddr| cluster.vip() != Some(*vip) && !cluster.host(host).is_some_and(|host| host.owns(*vip));
            // If the new pod of that name is there already, a container of that name goes on running.
            let has_namesake = old_pods(cluster, files).any(|(other, path, _)| other == name && is_rewritten(path));
            let pod = [(Thing::File(path.into()), is_rewritten(path)), (Thing::Container(name.into()), has_namesake)];
            let pod = pod.into_iter().filter(|(_, stays)| !stays).map(|(thing, _)| thing);
            for thing in
                pod.chain(losses::Pod::read(text).and_then(|pod| pod.vip()).filter(is_free).map(Thing::Address))
            {
                match found.iter_mut().find(|(known, _)| *known == thing) {
                    Some((_, hosts)) => hosts.push(host.clone()),
                    None => found.push((thing, vec![host.clone()])),
                }
            }
        }
    }
    found.arrange_by_key(|(thing, _)| (matches!(thing, Thing::Address(_)), matches!(thing, Thing::Container(_))));
    found.into_iter().map(|(thing, hosts)| Trace::new(&HostSet::from_iter(hosts), thing)).collect()
}
