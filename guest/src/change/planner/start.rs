//! Chooses, of the steps that start the new balancer, those that the hosts still need.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use super::Planner;
use super::groups::{Fate, Group};
use crate::plan::CERTIFICATES_GROUP;
use crate::state::installed::{Program, Runner};
use crate::state::{Action, ApiServer, Condition, Phase, Purpose, Step, Target, When};
use crate::values::{HostSet, socket, url};

impl<'p> Planner<'p> {
    pub(super) fn start_programs(&mut self) {
        // In a first install, a host that is no node has done its work in `prepare`.
        let is_meant = |group: &Group| group.fate != Fate::Departs && (group.will_be_node || !self.is_first_install());
        let steps = self.needed(|step| step.phase == Phase::Joined, is_meant);
        self.plan.steps.extend(steps);
        for group in self.groups.iter_mut().filter(|group| group.fate != Fate::Departs) {
            let wants = group.wants;
            group.has.files.retain(|old| wants.file(&old.path).is_none());
            group.has.files.extend(wants.files.iter().cloned());
            group.has.programs.retain(|old| !wants.programs.iter().any(|new| new.has_runner_of(old)));
            group.has.programs.extend(wants.programs.iter().cloned());
        }
        self.note_unwanted_pods();
    }

    /// The servers of k3s and RKE2 must have the new names before anybody dials them.
    pub(super) fn give_new_names(&mut self) {
        if self.is_first_install() {
            return;
        }
        let is_meant = |group: &Group| group.new_server.is_some() && group.fate == Fate::Stays && !group.is_unknown;
        for step in self.needed(|step| step.group.as_deref() == Some(CERTIFICATES_GROUP), is_meant) {
            self.plan.add(Step { phase: Phase::Prepare, ..step.with_prefix("early-") });
        }
        let are_early = self.goal.steps.iter().any(|step| step.group.as_deref() == Some(CERTIFICATES_GROUP));
        for group in self.groups.iter_mut().filter(|group| are_early && is_meant(group)) {
            group
                .has
                .files
                .retain(|old| old.purpose != Purpose::CertificateNames || group.wants.file(&old.path).is_none());
            group
                .has
                .files
                .extend(group.wants.files.iter().filter(|new| new.purpose == Purpose::CertificateNames).cloned());
        }
    }

    /// The tests that can fail a change before it has cost anything.
    pub(super) fn check_before_changing(&mut self, is_detour: bool) {
        let is_active = |server: Option<&ApiServer>| server.is_some_and(|server| !server.draining);
        let is_kept = |group: &Group| group.fate == Fate::Stays && is_active(group.new_server);
        let loses_server = self.groups.iter().any(|group| is_active(group.old_server) && !is_kept(group));
        let works_on_hosts = !self.to.cluster.is_off_hosts() && !self.goal.artifacts.is_empty();
        let kept =
            self.groups.iter().filter(|group| loses_server && works_on_hosts && is_kept(group) && !group.is_unknown);
        let kept: Vec<_> = kept.filter_map(|group| group.new_server).collect();
        for servers in kept.chunk_by(|left, right| left.bind_address == right.bind_address) {
            let ready = Action::Wait(Condition::Api {
                url: format!("{}/readyz", url("kubernetes", servers[0].port)),
                connect_to: Some(socket(
                    servers[0].bind_address.unwrap_or(Ipv4Addr::LOCALHOST.into()),
                    servers[0].port,
                )),
                kubeconfig: self.to.cluster.distribution.kubelet_kubeconfig.to_owned(),
            });
            let suffix = if servers.len() == kept.len() { String::new() } else { format!("-{}", servers[0].host) };
            let hosts = servers.iter().map(|server| server.host.clone()).collect();
            let why = "A server is taken out only while the others are ready.";
            self.plan.add(Step::new(format!("verify-remaining-servers{suffix}"), Phase::Prepare, &hosts, ready, why));
        }

        let needs_nothing_new = |step: &&Step| {
            matches!(
                step.action,
                Action::CheckInterface { .. }
                    | Action::CheckPackage { .. }
                    | Action::CheckSelinux { .. }
                    | Action::PullImage { .. }
            )
        };
        let is_there = |group: &Group| is_detour && group.is_old && !group.is_unknown && !group.fate.is_cycled();
        let steps = self.goal.steps.iter().filter(|step| step.phase == Phase::Joined && step.when == When::Always);
        for step in steps.filter(needs_nothing_new) {
            let hosts =
                step.hosts.intersection(&self.hosts(|group| is_there(group) && self.lacks(group, &step.action)));
            self.plan.add(Step { phase: Phase::Prepare, hosts, group: None, ..step.clone() }.with_prefix("early-"));
        }
    }

    /// Keeps a DaemonSet that is yet to start off the servers that are not to have it.
    pub(super) fn exclude_in_advance(&mut self) {
        let Some(program) =
            self.to.programs().find(|program| program.is_daemon_set()).filter(|_| !self.is_first_install())
        else {
            return;
        };
        let distribution = self.to.cluster.distribution;
        for group in self.groups.iter_mut().filter(|group| group.old_server.is_some() && group.fate != Fate::Resets) {
            if !group.is_excluded && !group.has.programs.iter().chain(&group.wants.programs).any(Program::is_daemon_set)
            {
                let (host, why) = (&group.hosts[0], "It is draining or departing, and must not hold the VIP.");
                let action = Action::exclusion(distribution, host, true);
                let step =
                    Step::new(format!("keep-{}-off-{host}", program.name), Phase::Prepare, &group.hosts, action, why);
                self.plan.add(step.target(Target::Cluster).when(When::joined(distribution)));
                group.is_excluded = true;
            }
        }
    }

    /// A server that is draining or departing gets the DaemonSet's pod like any other.
    fn note_unwanted_pods(&mut self) {
        let Some(program) = self.to.programs().find(|program| program.is_daemon_set()) else { return };
        for group in self.groups.iter_mut().filter(|group| group.new_server.or(group.old_server).is_some()) {
            if !group.is_excluded && !group.has.programs.iter().any(Program::is_daemon_set) {
                group.has.programs.push(Program { is_doubtful: true, ..program.clone() });
            }
        }
    }

    /// The goal's steps of one kind, on the hosts that lack what they bring about. Restarts stay with their causes, and
    /// tests with the changes that they guard.
    pub(super) fn needed(&self, is_chosen: impl Fn(&Step) -> bool, is_meant: impl Fn(&Group) -> bool) -> Vec<Step> {
        let steps: Vec<_> = self.goal.steps.iter().filter(|step| step.runs_on_hosts() && is_chosen(step)).collect();
        let is_cause = |step: &Step| !step.action.is_test() && step.when.is_known_at_start();
        let lacking = |step: &Step| {
            let lacks =
                |group: &Group| is_meant(group) && step.hosts.has(&group.hosts[0]) && self.lacks(group, &step.action);
            let mut meant = self.groups.iter().filter(|group| step.hosts.has(&group.hosts[0]));
            // The step's own list is shared with its neighbours, which keeps a large plan cheap.
            if meant.all(lacks) { step.hosts.clone() } else { self.hosts(lacks) }
        };
        let causes: HashMap<_, _> =
            steps.iter().filter(|step| is_cause(step)).map(|step| (&*step.id, lacking(step))).collect();
        let hosts_of = |ids: &mut dyn Iterator<Item = &String>| {
            HostSet::union_of(&ids.filter_map(|id| causes.get(&**id).cloned()).collect::<Vec<_>>())
        };
        let narrowed = |step: &&Step| {
            let hosts = match &step.when {
                _ if is_cause(step) => causes[&*step.id].clone(),
                When::Changed { changed_steps } => step.hosts.intersection(&hosts_of(&mut changed_steps.iter())),
                _ => {
                    let neighbours = steps.iter().filter(|other| other.group == step.group);
                    lacking(step).intersection(&hosts_of(&mut neighbours.map(|other| &other.id)))
                }
            };
            (!hosts.is_empty()).then(|| Step { hosts, ..(*step).clone() })
        };
        steps.iter().filter_map(narrowed).collect()
    }

    fn lacks(&self, group: &Group, action: &Action) -> bool {
        let lacks_service = |name: &str| !group.running().any(|program| program.is_service(name));
        match action {
            Action::WriteFile { artifact, path, .. } | Action::StartSpareProxy { artifact, path, .. } => {
                group.is_unsettled
                    || !self
                        .goal
                        .artifacts
                        .iter()
                        .any(|file| file.id == *artifact && group.has_file(path, &file.sha256))
            }
            Action::MakeDir { path, .. } => {
                !group.has.files.iter().any(|file| file.path.starts_with(path) && !file.sha256.is_empty())
            }
            Action::PullImage { image } => {
                !group.running().any(|program| {
                    !group.is_unknown && matches!(&program.runner, Runner::StaticPod { image: own, .. } if own == image)
                }) && group
                    .wants
                    .files
                    .iter()
                    .any(|file| file.purpose == Purpose::StaticPod && !group.has_file(&file.path, &file.sha256))
            }
            // Files do not show whether a service runs.
            Action::StartService { service } => group.is_unknown || group.is_observed || lacks_service(service),
            Action::InstallPackages { .. } => {
                group.is_unknown
                    || group.wants.programs.iter().any(|new| !group.running().any(|old| old.has_runner_of(new)))
            }
            Action::Label { .. } => {
                group.is_unknown || group.is_observed || !group.running().any(Program::is_daemon_set)
            }
            // Its present holder would answer.
            Action::CheckAddressFree { address, .. } => !self
                .groups
                .iter()
                .any(|other| other.holds_vip() && other.has.claims().any(|claim| claim.address == *address)),
            Action::CheckObjectsFree { .. } => !self.has_old_objects || group.is_unknown,
            Action::CheckNoRival { .. } => group.is_unknown && group.has.programs.is_empty(),
            _ => true,
        }
    }
}
