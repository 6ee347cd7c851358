//! Takes over hosts whose present files are known, such as those that KubeKey or kubespray set up.

use std::collections::BTreeMap;

use super::narrow::narrow;
use super::rules::lost_on_takeover::{self, installers_pod};
use crate::findings::Findings;
use crate::model::{Cluster, names_of};
use crate::observe::{self, Files, Surroundings, hosts_entries, kubeconfig_server};
use crate::plan::Plan;
use crate::plan::teardown::{self, Thing, Trace};
use crate::rendering::Rendering;
use crate::rules::hosts::undefined_host;
use crate::state::installed::HostGroup;
use crate::state::{Action, Artifact, Installed, Purpose, Step, Target, When};
use crate::values::{HostName, HostSet};

pub fn take_over(cluster: &Cluster, wanted: Rendering, findings: &mut Findings) -> Rendering {
    let observed = cluster.document.observed_files();
    let Some(observed) = observed.filter(|_| cluster.balancer.entry().is_on_hosts()) else { return wanted };
    let undefined: Vec<_> = observed.keys().filter(|name| cluster.host(name).is_none()).map(|name| &**name).collect();
    if !undefined.is_empty() {
        findings.add(undefined_host::finding(
            "observed.files",
            "`observed.files`",
            &undefined,
            cluster.hosts.iter().map(|host| &**host.name),
        ));
    }
    let observed: BTreeMap<_, _> = observed.iter().map(|(host, files)| (host.clone(), observe::texts(files))).collect();
    let (hosts, servers) = (names_of(cluster.present()), names_of(cluster.control_planes()));
    let domain = cluster.endpoint.domain.map(|domain| &**domain);
    let present = observe::hosts(&observed, &Surroundings { hosts: &hosts, servers: &servers, domain });
    lost_on_takeover::check(cluster, &observed, &present, &wanted, findings);

    let artifacts = wanted.artifacts;
    let pending = |step: &Step| {
        let is_done = |host: &HostName| {
            step.target == Target::Host
                && observed.get(host).is_some_and(|files| is_done(step, host, files, &artifacts))
        };
        Some(step.hosts.filter(|host| !is_done(host)))
    };
    let mut plan = Plan { steps: narrow(wanted.steps, pending) };
    teardown::make_way(&mut plan, cluster, &artifacts, leftovers(cluster, &present, &artifacts));
    Rendering { steps: plan.into_steps(), artifacts, installed: wanted.installed, leaving: wanted.leaving }
}

/// Only what the files prove counts as done.
fn is_done(step: &Step, host: &HostName, files: &Files, artifacts: &[Artifact]) -> bool {
    let text = |path: &str| files.get(path).copied();
    let is_there = |artifact: &Artifact| artifact.path.as_deref().and_then(text) == Some(&artifact.content);
    let own =
        || artifacts.iter().filter(|artifact| artifact.hosts.has(host) && artifact.purpose != Purpose::BootstrapPod);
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
            text(path).and_then(kubeconfig_server).as_ref() == Some(server)
        }
        (_, Action::SetHostsEntry { name, address }) => {
            let found = hosts_entries(text("/etc/hosts").unwrap_or_default(), name);
            !found.is_empty() && found.iter().all(|other| other == address)
        }
        _ => false,
    }
}

fn leftovers(cluster: &Cluster, present: &Installed, artifacts: &[Artifact]) -> Vec<Trace> {
    let mut traces = Vec::new();
    for HostGroup { hosts, setup } in &present.hosts {
        let rewritten = |path: &str| {
            let files = artifacts.iter().filter(|file| file.path.as_deref() == Some(path));
            files.fold(HostSet::default(), |all, file| all.union(&file.hosts))
        };
        let pods = || setup.programs.iter().filter_map(|program| Some((program, installers_pod(program)?)));
        for (program, (name, path)) in pods() {
            // If the new pod of that name is there already, a container of that name goes on running.
            let namesakes = pods().filter(|(_, (other, _))| *other == name);
            let stopping = namesakes.fold(hosts.clone(), |rest, (_, (_, path))| rest.without(&rewritten(path)));
            let pod = [
                (hosts.without(&rewritten(path)), Thing::File(path.into())),
                (stopping, Thing::Container(name.into())),
            ];
            let vips =
                program.claims.iter().map(|claim| claim.address).filter(|&vip| cluster.vip() != Some(vip)).map(|vip| {
                    (hosts.filter(|host| !cluster.host(host).is_some_and(|host| host.owns(vip))), Thing::Address(vip))
                });
            for (hosts, thing) in pod.into_iter().chain(vips).filter(|(hosts, _)| !hosts.is_empty()) {
                Trace::merge_into(&mut traces, Trace { hosts, thing });
            }
        }
    }
    traces.sort_by_key(|trace| (matches!(trace.thing, Thing::Address(_)), matches!(trace.thing, Thing::Container(_))));
    traces
}
