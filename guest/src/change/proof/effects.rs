//! What a script's step does to the model.

use std::net::IpAddr;

use super::Subject;
use super::world::{Facts, Life, Machine, Sample, Shared, Url};
use crate::state::installed::{OwnedFile, Program};
use crate::state::{Action, Condition, EXCLUDED_LABEL, Purpose, Step, When};
use crate::values::split_url;

/// Who can notice what a step has done.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Nobody,
    /// A file has changed, and nothing that runs.
    File,
    OwnClients,
    Everybody,
}

/// One host's script, as far as it has got.
#[derive(Clone)]
pub struct Script<'s, 'w> {
    pub facts: &'s Facts<'w>,
    pub sample: &'s Sample<'w>,
    /// Every sample's machine, as the run found it.
    pub cluster: &'s [Machine<'w>],
    pub machine: Machine<'w>,
    pub shared: Shared<'w>,
    /// The steps that have changed something.
    pub changed: Vec<&'w str>,
}

impl<'w> Script<'_, 'w> {
    pub fn is_due(&self, step: &Step) -> bool {
        let is_there = |file: &str| {
            let distribution = self.facts.subject.to.cluster.distribution;
            if file == distribution.kubelet_kubeconfig { self.machine.is_joined } else { self.machine.server.is_some() }
        };
        match &step.when {
            When::Always => true,
            When::Joined { joined_file } => is_there(joined_file),
            When::NotJoined { joined_file } => !is_there(joined_file),
            When::Changed { changed_steps } => changed_steps.iter().any(|id| self.changed.contains(&&**id)),
        }
    }

    pub fn apply(&mut self, step: &'w Step) -> Reach {
        let reach = self.effect(&step.action);
        if reach > Reach::Nobody {
            self.changed.push(&step.id);
        }
        reach
    }

    fn effect(&mut self, action: &'w Action) -> Reach {
        let (machine, shared) = (&mut self.machine, &mut self.shared);
        let distribution = self.facts.subject.to.cluster.distribution;
        match action {
            Action::WriteFile { artifact, path, .. } => self.write(artifact, path),
            Action::RemoveFile { path } => {
                machine.has_spare &= !self.facts.subject.steps.iter().any(
                    |step| matches!(&step.action, Action::StartSpareProxy { spare_path, .. } if spare_path == path),
                );
                let was_there = machine.files.extract_if(.., |(own, _)| own == path).count() > 0;
                let reach = self.stop(|program| program.manifest() == Some(path), Life::Stopping).max_with(was_there);
                // kubelet runs one pod of a name, so a second manifest for it never had a pod of its own.
                let running = self.machine.programs.iter().filter(|(_, life)| *life != Life::Stopping);
                let names: Vec<_> = running.filter_map(|(program, _)| program.container()).collect();
                self.bury(|program| program.container().is_some_and(|name| names.contains(&name)));
                reach
            }
            Action::StartSpareProxy { artifact, path, .. } => {
                let is_new = self
                    .facts
                    .subject
                    .artifacts
                    .iter()
                    .any(|new| new.id == *artifact && machine.version_of(path) != Some(&new.sha256));
                machine.has_spare = is_new
                    && machine
                        .programs
                        .iter()
                        .any(|(program, _)| program.manifest() == Some(path) && program.shares_ports);
                Reach::Nobody.max_with(machine.has_spare)
            }
            Action::ReloadProxy { container, .. } => {
                let is_it = |program: &Program| program.container() == Some(&container.name);
                // A pod whose manifest is yet to be replaced reads the config of the old one.
                let is_current = |program: &Program| {
                    program.manifest().is_some_and(|path| self.has_new_file(|file| file.path == path))
                };
                let runs = self.machine.programs.iter().any(|(program, _)| is_it(program) && is_current(program));
                if runs { self.start(is_it, Life::Running) } else { Reach::Nobody }
            }
            Action::StartService { service }
                if machine.programs.iter().any(|(program, _)| program.is_service(service) && !program.is_doubtful) =>
            {
                Reach::Nobody
            }
            Action::StartService { service } | Action::RestartService { service, reload: true, .. } => {
                self.start(|program| program.is_service(service), Life::Running)
            }
            Action::RestartService { unless_serving: Some(_), .. } => {
                let had_them = std::mem::replace(&mut machine.has_new_names, true);
                if had_them { Reach::Nobody } else { Reach::Everybody }
            }
            Action::RestartService { .. } => {
                machine.kubelet[1] = machine.kubelet[0];
                Reach::OwnClients
            }
            Action::StopService { service } => {
                let reach = self.stop(|program| program.is_service(service), Life::Stopping);
                self.bury(|program| program.is_service(service));
                reach
            }
            Action::Wait(Condition::ContainerStopped { container }) => {
                self.bury(|program| program.container() == Some(container))
            }
            Action::Wait(_) => self.settle(),
            Action::RemoveAddress { address } => {
                machine.strays.retain(|stray| stray != address);
                Reach::Nobody
            }
            Action::SetKubeconfigServer { path, server } if path == distribution.admin_kubeconfig => {
                set(&mut machine.admin, server, Reach::OwnClients)
            }
            Action::SetKubeconfigServer { path, server } if path == distribution.kubelet_kubeconfig => {
                set(&mut machine.kubelet[0], server, Reach::OwnClients)
            }
            Action::SetAgentServer { server, .. } => set(&mut machine.kubelet[0], server, Reach::OwnClients),
            Action::SetHostsEntry { name, address, candidates } => {
                let answers = |address: &IpAddr| {
                    let mut samples = self.facts.servers_at.get(address).into_iter().flatten();
                    samples.any(|&at| self.cluster[at].server.is_some())
                };
                let answering = candidates.iter().filter_map(|socket| split_url(socket).0.parse().ok()).find(answers);
                self.map(name, Some(answering.unwrap_or(*address)))
            }
            Action::RemoveHostsEntry { name } => self.map(name, None),
            Action::SetKubeProxyServer { server, .. } => set(&mut shared.kube_proxy, server, Reach::Everybody),
            Action::SetClusterEndpoint { server, .. } => set(&mut shared.cluster_info, server, Reach::Everybody),
            Action::SetNetworkPluginServer { server, from, .. } => {
                let is_found = shared.plugin.is_some_and(|now| from.contains(&format!("{}:{}", now.host, now.port)));
                if is_found { set(&mut shared.plugin, server, Reach::Everybody) } else { Reach::Nobody }
            }
            Action::Label { labels, .. } => match labels.get(EXCLUDED_LABEL).map(Option::is_some) {
                Some(is_excluded) if is_excluded != std::mem::replace(&mut machine.is_excluded, is_excluded) => {
                    Reach::Everybody
                }
                _ => Reach::Nobody,
            },
            Action::Delete { objects, .. } => {
                let Subject { from, to, .. } = self.facts.subject;
                let is_gone = |object| objects.contains(object);
                let has_pods = [from, to].map(|side| {
                    side.objects.iter().any(|owned| owned.object.kind == "DaemonSet" && !is_gone(&owned.object))
                });
                shared.daemon_sets = [0, 1].map(|side| shared.daemon_sets[side] && has_pods[side]);
                Reach::Everybody
            }
            Action::InstallPackages { .. } | Action::MakeDir { .. } => Reach::File,
            _ => Reach::Nobody,
        }
    }

    fn write(&mut self, artifact: &str, path: &'w str) -> Reach {
        let Some(file) = self.facts.subject.artifacts.iter().find(|file| file.id == artifact) else {
            return Reach::Nobody;
        };
        if self.machine.version_of(path) == Some(&file.sha256) {
            return Reach::Nobody;
        }
        self.machine.files.retain(|(own, _)| *own != path);
        self.machine.files.push((path, &file.sha256));
        match file.purpose {
            Purpose::StaticPod | Purpose::BootstrapPod => {
                let life = if self.machine.has_spare { Life::Running } else { Life::Starting };
                self.start(|program| program.manifest() == Some(path), life)
            }
            // Until the rollout has ended, the pods of both versions run.
            Purpose::Workload => {
                let mut old_files = self.facts.subject.from.hosts.iter().flat_map(|group| &group.setup.files);
                self.shared.daemon_sets =
                    [self.shared.daemon_sets[0] && old_files.all(|old| old.sha256 != file.sha256), true];
                Reach::Everybody
            }
            _ => Reach::File,
        }
    }

    fn has_new_file(&self, is_it: impl Fn(&OwnedFile) -> bool) -> bool {
        self.sample
            .new
            .files
            .iter()
            .filter(|file| is_it(file))
            .all(|file| self.machine.version_of(&file.path) == Some(&file.sha256))
    }

    /// A program becomes the new one only if it finds the new config. With none at all, it does not come up.
    fn start(&mut self, is_it: impl Fn(&Program) -> bool, life: Life) -> Reach {
        let Some(new) = self.sample.new.programs.iter().find(|program| is_it(program)) else { return Reach::File };
        let config = if new.claims.is_empty() { Purpose::ProxyConfig } else { Purpose::ElectionConfig };
        if self.has_new_file(|file| file.purpose == config) {
            self.machine.programs.retain(|(program, _)| !is_it(program));
            self.machine.programs.push((new, life));
            self.machine.strays.retain(|&stray| new.claim_on(stray).is_none());
        } else if life == Life::Starting {
            self.stop(is_it, Life::Stopping);
        }
        self.reach_of(new)
    }

    fn stop(&mut self, is_it: impl Fn(&Program) -> bool, life: Life) -> Reach {
        let stopped = self.machine.programs.iter_mut().filter(|(program, _)| is_it(program));
        stopped.fold(Reach::Nobody, |_, (_, own)| {
            *own = life;
            Reach::Everybody
        })
    }

    /// Forgets the programs that have now stopped.
    fn bury(&mut self, is_it: impl Fn(&Program) -> bool) -> Reach {
        let gone: Vec<_> =
            self.machine.programs.extract_if(.., |(program, life)| is_it(program) && *life == Life::Stopping).collect();
        let daemons = self
            .sample
            .new
            .programs
            .iter()
            .filter(|program| program.is_daemon_set() && self.shared.daemon_sets != [false; 2]);
        let programs = self.machine.programs.iter().map(|(program, _)| *program).chain(daemons);
        let is_claimed = |address: IpAddr| programs.clone().any(|program| program.claim_on(address).is_some());
        let strays: Vec<_> = gone
            .iter()
            .flat_map(|(program, _)| &program.claims)
            .map(|claim| claim.address)
            .filter(|&address| !is_claimed(address))
            .collect();
        self.machine.strays.extend(strays);
        Reach::Nobody.max_with(!gone.is_empty())
    }

    /// A wait, or the end of the script, gives kubelet the time to start what it was given.
    pub fn settle(&mut self) -> Reach {
        let starting = self.machine.programs.iter_mut().filter(|(_, life)| *life == Life::Starting);
        let has_started = starting.map(|(_, life)| *life = Life::Running).count() > 0;
        let rolls_out = self.shared.daemon_sets == [true; 2];
        self.shared.daemon_sets[0] &= !rolls_out;
        Reach::Nobody.max_with(has_started || rolls_out)
    }

    fn reach_of(&self, program: &Program) -> Reach {
        let is_private = program.claims.is_empty()
            && self.sample.new_server.is_none()
            && self.sample.old.claims().chain(self.sample.new.claims()).next().is_none();
        if is_private { Reach::OwnClients } else { Reach::Everybody }
    }

    fn map(&mut self, name: &'w str, address: Option<IpAddr>) -> Reach {
        let is_it = |(own, _): &(&str, IpAddr)| own.eq_ignore_ascii_case(name);
        if self.machine.names.iter().filter(|entry| is_it(entry)).map(|(_, now)| *now).eq(address) {
            return Reach::Nobody;
        }
        self.machine.names.retain(|entry| !is_it(entry));
        self.machine.names.extend(address.map(|address| (name, address)));
        Reach::OwnClients
    }
}

impl Reach {
    fn max_with(self, has_changed: bool) -> Self {
        if has_changed && self == Self::Nobody { Self::File } else { self }
    }
}

fn set<'w>(dial: &mut Option<Url<'w>>, url: &'w str, reach: Reach) -> Reach {
    let new = Some(Url::parse(url));
    if std::mem::replace(dial, new) == new { Reach::Nobody } else { reach }
}
