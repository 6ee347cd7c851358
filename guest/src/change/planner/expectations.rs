//! The step with which a script makes sure that its host is in the state that the plan assumed.

use std::net::IpAddr;

use super::Planner;
use super::groups::{Fate, Group};
use crate::state::installed::HostsEntry;
use crate::state::{Action, ExpectedFile, Phase, Step};
use crate::values::{HostSet, distinct};

/// What is known of a host at one point of the plan.
pub struct Expectation {
    /// Each path, with its digest unless any version may be there.
    files: Vec<(String, String)>,
    removed: Vec<String>,
    server: Option<String>,
    entry: Option<HostsEntry>,
}

impl Expectation {
    pub fn of(group: &Group) -> Self {
        // A host that departs may have been reset already.
        let is_certain = group.is_kubelet_certain && group.fate != Fate::Departs;
        Self {
            files: group.has.files.iter().map(|file| (file.path.clone(), file.sha256.clone())).collect(),
            removed: group.removed.clone(),
            server: group.kubelet.as_ref().filter(|_| is_certain).map(|dial| dial.url.clone()),
            entry: group.has.names.first().filter(|_| is_certain && !group.is_unknown).cloned(),
        }
    }

    fn version(&self, path: &str) -> Option<&String> {
        self.files.iter().find(|(own, _)| own == path).map(|(_, version)| version)
    }
}

impl Planner<'_> {
    /// A first install and a removal assume nothing of a host's files.
    pub(super) fn knows_state(&self) -> bool {
        let has_known_file =
            || self.from.hosts.iter().flat_map(|group| &group.setup.files).any(|file| !file.sha256.is_empty());
        (!self.is_first_install() && !self.goal.artifacts.is_empty()) || has_known_file()
    }

    /// Puts the check before the steps from `start` on, for the hosts that they change.
    pub(super) fn insist_on_state(&mut self, phase: Phase, start: usize, before: &[Expectation]) {
        let mut checks: Vec<(Action, Vec<HostSet>)> = Vec::new();
        for (group, before) in self.groups.iter().zip(before) {
            let is_changed =
                self.plan.steps[start..].iter().any(|step| !step.action.is_test() && step.hosts.has(&group.hosts[0]));
            let Some(check) = self.check(group, before).filter(|_| is_changed) else { continue };
            match checks.iter_mut().find(|(known, _)| *known == check) {
                Some((_, hosts)) => hosts.push(group.hosts.clone()),
                None => checks.push((check, vec![group.hosts.clone()])),
            }
        }
        let is_one = checks.len() == 1;
        let step = |(check, hosts): (Action, Vec<HostSet>)| {
            let hosts = HostSet::union_of(&hosts);
            let id = format!(
                "check-state-for-{}{}",
                phase.name(),
                if is_one { String::new() } else { format!("-{}", hosts[0]) }
            );
            Step::new(id, phase, &hosts, check, "The plan was proved for this state alone.")
        };
        self.plan.steps.splice(start..start, checks.into_iter().map(step));
    }

    fn check(&self, group: &Group, before: &Expectation) -> Option<Action> {
        let after = Expectation::of(group);
        let added = after.files.iter().filter(|(path, _)| !group.is_unknown && before.version(path).is_none());
        let expected = |(path, _): &(String, String)| {
            let versions = [before.version(path), after.version(path)];
            let may_be_missing = versions.contains(&None) || group.fate == Fate::Departs;
            let versions = distinct(versions.into_iter().flatten().cloned());
            versions.iter().all(|version| !version.is_empty()).then(|| ExpectedFile {
                path: path.clone(),
                versions,
                may_be_missing,
            })
        };
        let gone = before.removed.iter().filter(|path| after.version(path).is_none() && before.version(path).is_none());
        let gone = gone.map(|path| ExpectedFile { path: path.clone(), versions: Vec::new(), may_be_missing: true });
        let files: Vec<_> = before.files.iter().chain(added).filter_map(expected).chain(gone).collect();

        // An agent of k3s or RKE2 has a balancer of its own, and `kubeadm upgrade` may point a server's kubelet at itself.
        let server = before.server.clone().filter(|_| self.to.cluster.is_kubeadm());
        let own = group.old_server.or(group.new_server).and_then(|server| server.url());
        let servers = server.map_or(Vec::new(), |server| distinct([server].into_iter().chain(after.server).chain(own)));
        let kubeconfig = (!servers.is_empty()).then(|| self.to.cluster.distribution.kubelet_kubeconfig.to_owned());

        // A name that this phase takes out is gone when it runs again.
        let entry = before.entry.as_ref().and_then(|entry| Some((entry, group.has.address_of(&entry.name)?)));
        let addresses: Vec<IpAddr> = entry.map_or(Vec::new(), |(entry, later)| distinct([entry.address, later]));
        let name = entry.map(|(entry, _)| entry.name.clone());
        (!files.is_empty() || kubeconfig.is_some() || name.is_some()).then_some(Action::CheckState {
            files,
            kubeconfig,
            servers,
            name,
            addresses,
        })
    }
}
