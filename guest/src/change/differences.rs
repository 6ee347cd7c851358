//! What a change does, for people to review.

use std::collections::BTreeMap;

use super::start::Old;
use super::unified::hunks;
use crate::model::Cluster;
use crate::observe::facts::is_given_back;
use crate::observe::pod::{Pod, objects};
use crate::observe::{is_manifest_of_pod, place_of, texts};
use crate::order::Order;
use crate::response::{Change, ChangeKind, Restart};
use crate::secrets::passwords;
use crate::state::installed::{Client, HostGroup};
use crate::state::{Action, Artifact, Condition, Installed, Purpose, Step, When};
use crate::values::{HostName, HostSet};

/// What makes an old and a new artifact versions of one thing, on a host.
fn identity(artifact: &Artifact) -> (&str, bool) {
    let name = if artifact.purpose == Purpose::UserData {
        "user-data"
    } else {
        artifact.path.as_deref().unwrap_or(&artifact.id)
    };
    (name, artifact.purpose == Purpose::BootstrapPod)
}

pub fn changes(old: &[Artifact], new: &[Artifact]) -> Vec<Change> {
    let mut versions: BTreeMap<_, Vec<(bool, &Artifact)>> = BTreeMap::new();
    for (is_new, artifacts) in [(false, old), (true, new)] {
        artifacts.iter().for_each(|artifact| versions.entry(identity(artifact)).or_default().push((is_new, artifact)));
    }
    let mut changes = Vec::new();
    for versions in versions.values() {
        let off_hosts = (0..versions.len()).filter(|&at| versions[at].1.hosts.is_empty()).collect();
        let parts = HostSet::partition(versions.iter().map(|(_, artifact)| &artifact.hosts));
        for (hosts, own) in parts.into_iter().chain([(HostSet::default(), off_hosts)]) {
            let side = |wanted| own.iter().map(|&at| versions[at]).rfind(|(is_new, _)| *is_new == wanted);
            changes.extend(change(side(false).unzip().1, side(true).unzip().1, hosts));
        }
    }
    changes.order_by(|left, right| left.hosts.cmp(&right.hosts));
    changes
}

/// Those of the hosts' files that the steps replace or remove.
pub fn present_files(cluster: &Cluster, steps: &[Step], is_removal: bool) -> Vec<Artifact> {
    let mut alike: BTreeMap<(&str, &str), Vec<HostName>> = BTreeMap::new();
    for (host, files) in cluster.document.observed_files().into_iter().flatten() {
        let files = texts(files);
        let paths = steps.iter().filter(|step| step.hosts.has(host)).filter_map(|step| step.action.whole_file());
        for (path, text) in paths.filter_map(|path| files.get_key_value(path)) {
            if !(is_removal && is_given_back(&files)) {
                alike.entry((path, text)).or_default().push(host.clone());
            }
        }
    }
    let artifact = |((path, text), hosts): ((&str, &str), Vec<HostName>)| {
        let purpose =
            place_of(path).or(is_manifest_of_pod(text).then_some(Purpose::StaticPod)).unwrap_or(Purpose::Support);
        let pods = if purpose == Purpose::StaticPod { objects(text) } else { Vec::new() };
        let container = pods.iter().flat_map(|pod| Pod::all_in(pod, path)).map(|pod| pod.container).next();
        let file = Artifact::file(path, purpose, &hosts.into_iter().collect(), path, text.into());
        // Nothing marks a password in a file of somebody else's, so the very word for one is enough.
        let is_secret = passwords::any_in(text) || ["bgp_peer", "kind: Secret"].iter().any(|word| text.contains(word));
        Artifact { container, ..file.secret_if(is_secret) }
    };
    alike.into_iter().map(artifact).collect()
}

/// As [`changes`], for only those files and hosts that the steps touch.
pub fn planned_changes(old: &[Artifact], new: &[Artifact], steps: &[Step]) -> Vec<Change> {
    let touched = |artifact: &Artifact| {
        let steps = steps.iter().filter(|step| step.action.whole_file() == artifact.path.as_deref());
        let hosts =
            artifact.hosts.intersection(&HostSet::union_of(&steps.map(|step| step.hosts.clone()).collect::<Vec<_>>()));
        let is_file = artifact.path.is_some() && artifact.purpose != Purpose::BootstrapPod;
        (is_file && !hosts.is_empty()).then(|| Artifact { hosts, ..artifact.clone() })
    };
    let [old, new] = [old, new].map(|side| side.iter().filter_map(touched).collect::<Vec<_>>());
    changes(&old, &new)
}

fn change(old: Option<&Artifact>, new: Option<&Artifact>, hosts: HostSet) -> Option<Change> {
    let (kind, latest) = match (old, new) {
        (Some(old), Some(new)) if old.sha256 == new.sha256 => return None,
        (Some(_), Some(new)) => (ChangeKind::Changed, new),
        (None, new) => (ChangeKind::Added, new?),
        (Some(old), None) => (ChangeKind::Removed, old),
    };
    let name = identity(latest).0.trim_start_matches('/');
    let [from, to] = [("old", old), ("new", new)]
        .map(|(side, artifact)| artifact.map_or("/dev/null".into(), |_| format!("{side}/{name}")));
    let [old_text, new_text] = [old, new].map(|artifact| artifact.map_or("", |artifact| &artifact.content));
    let diff = if old.into_iter().chain(new).any(|artifact| artifact.secret) {
        // A user's template may put a password on any line.
        format!("--- {from}\n+++ {to}\n{}\n", Artifact::MASKED)
    } else {
        format!("--- {from}\n+++ {to}\n{}", hunks(old_text, new_text))
    };
    Some(Change { artifact: latest.id.clone(), path: latest.path.clone(), hosts, change: kind, diff })
}

/// What the steps restart that was running before.
pub fn restarts(steps: &[Step], before: &Old, artifacts: &[Artifact]) -> Vec<Restart> {
    // Only a survey shows that a machine is bare.
    let old = &before.installed;
    let in_use = if old.survey.is_some() { in_use(old) } else { old.cluster.hosts() };
    let mut restarts: Vec<Restart> = Vec::new();
    for Restart { what, hosts } in steps.iter().filter_map(|step| restart(step, before, &in_use, artifacts)) {
        match restarts.iter_mut().find(|restart| restart.what == what) {
            Some(restart) => restart.hosts = restart.hosts.union(&hosts),
            None => restarts.push(Restart { what, hosts }),
        }
    }
    restarts
}

/// The hosts that have joined, or that run a balancer.
fn in_use(surveyed: &Installed) -> HostSet {
    let with_programs = surveyed.hosts.iter().filter(|group| !group.setup.programs.is_empty());
    let joined = surveyed.cluster.nodes.without(&surveyed.unknown_hosts);
    HostSet::union_of(&with_programs.map(|group| group.hosts.clone()).chain([joined]).collect::<Vec<_>>())
}

fn restart(step: &Step, before: &Old, in_use: &HostSet, artifacts: &[Artifact]) -> Option<Restart> {
    let on = |what, hosts: HostSet| (!hosts.is_empty()).then_some(Restart { what, hosts });
    let old = &before.installed;
    let has_cluster = old.survey.is_none() || !old.unknown_hosts.covers(&old.cluster.nodes);
    let in_cluster = |what| has_cluster.then(|| Restart { what, hosts: HostSet::default() });
    let running = || step.hosts.intersection(in_use);
    match &step.action {
        Action::RestartService { service, reload: true, .. } => on(format!("{service} (a reload)"), running()),
        Action::RestartService { service: name, .. } | Action::RestartContainer { container: name } => {
            on(name.clone(), running())
        }
        Action::ReloadProxy { container, settings_id, .. } => {
            let keeps_settings = |old: &&Artifact| settings_id.as_ref().is_some_and(|id| old.content.contains(id));
            let reloaded =
                before.artifacts.iter().filter(keeps_settings).fold(running(), |rest, old| rest.without(&old.hosts));
            let runs_it =
                |group: &&HostGroup| group.setup.programs.iter().any(|old| old.container() == Some(&container.name));
            let running: Vec<_> =
                before.installed.hosts.iter().filter(runs_it).map(|group| group.hosts.clone()).collect();
            on(format!("{} (a reload)", container.name), reloaded.intersection(&HostSet::union_of(&running)))
        }
        Action::StopService { service } => on(format!("{service} (stopped)"), running()),
        // A spare pod is stopped only where the same plan has started it.
        Action::Wait(Condition::ContainerStopped { container }) if step.when == When::Always => {
            on(format!("the {container} pod (stopped)"), running())
        }
        Action::SetKubeProxyServer { server, .. }
            if old.dial(Client::KubeProxy).is_none_or(|dial| dial.is_assumed && dial.url == *server) =>
        {
            in_cluster("the kube-proxy DaemonSet, if it dials another address".into())
        }
        Action::SetKubeProxyServer { .. } => in_cluster("the kube-proxy DaemonSet".into()),
        // Such a step only looks for a plugin that an earlier plan has left on its detour.
        Action::SetNetworkPluginServer { server, from, .. }
            if before.installed.dial(Client::NetworkPlugin).is_some_and(|dial| dial.url == *server)
                && !from.iter().any(|socket| server.ends_with(socket)) =>
        {
            None
        }
        Action::SetNetworkPluginServer { .. } => in_cluster("Calico or Cilium, if it dials the balancer".into()),
        Action::WriteFile { artifact: id, .. } | Action::Apply { artifact: id } => {
            let new = artifacts.iter().find(|new| new.id == *id)?;
            let replaced: Vec<_> = before.artifacts.iter().filter(|old| identity(old) == identity(new)).collect();
            match new.static_pod() {
                Some(pod) => on(
                    format!("the {pod} pod"),
                    step.hosts.intersection(&HostSet::union_of(
                        &replaced.iter().map(|old| old.hosts.clone()).collect::<Vec<_>>(),
                    )),
                ),
                None if !replaced.is_empty() && new.purpose == Purpose::Workload => {
                    in_cluster(format!("the pods of {id}"))
                }
                None => None,
            }
        }
        _ => None,
    }
}
