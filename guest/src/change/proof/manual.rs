//! What the runs that no script does amount to: a person's tasks, and the steps off the hosts.

use super::reach::Caller;
use super::world::{Life, Machine, Url};
use super::{Fault, Invariant, Proof, Subject};
use crate::state::installed::{Client, Listener, OwnedObject};
use crate::state::{Action, Purpose, Run, Step, Target, Task, When};

impl<'p> Proof<'p> {
    pub(super) fn play_manual(&mut self, task: Task, run: &Run, server: Option<&'p str>) -> Result<(), Fault> {
        let name = task.word();
        let to = self.facts.subject.to;
        let is_meant = |at: &usize| {
            let is_joined = self.machines[*at].is_joined;
            run.hosts.has(&self.facts.samples[*at].name)
                && !matches!((&run.when, is_joined), (When::Joined { .. }, false) | (When::NotJoined { .. }, true))
        };
        let hosts: Vec<_> = (0..self.machines.len()).filter(is_meant).collect();
        match task {
            Task::Boot | Task::EditHostsFile | Task::EditKubeletConfig => return Ok(()),
            Task::Invite | Task::DeleteNodes => {
                let works = |&at: &usize| {
                    self.machines[at].server.is_some()
                        && self.machines[at]
                            .admin
                            .is_none_or(|url| !self.duties.has(Some(at), Client::Admin) || self.tries(at, url).is_ok())
                };
                let fault =
                    || Fault::new(Invariant::Progress, name, format!("{} cannot use the API", run.hosts.join(", ")));
                return if hosts.iter().any(works) { Ok(()) } else { Err(fault().on(&self.facts, hosts)) };
            }
            Task::ReissueCertificates => hosts.iter().for_each(|&at| self.machines[at].has_new_names = true),
            Task::ChangeDns => self.shared.has_new_dns = true,
            Task::UpdateClients => self.shared.outside = Url::of(to.dial(Client::Outside)).or(self.shared.outside),
            Task::ProvideEndpoint => self.shared.has_new_front = true,
            Task::ReleaseEndpoint => self.shared.has_old_front = false,
            Task::Init | Task::Join | Task::Reset | Task::MoveServer if hosts.is_empty() => return Ok(()),
            Task::Init => {
                self.shared.init(to);
                for &at in &hosts {
                    self.enter(at, self.shared.cluster_info);
                    self.shared
                        .cluster_info
                        .map_or(Ok(()), |url| self.tries(at, url))
                        .map_err(|what| Fault::new(Invariant::Reach, name, what).on(&self.facts, [at]))?;
                }
            }
            Task::Join => {
                let url = if to.cluster.is_kubeadm() { self.shared.cluster_info } else { server.map(Url::parse) };
                for &at in &hosts {
                    url.map_or(Ok(()), |url| self.tries(at, url))
                        .map_err(|what| Fault::new(Invariant::Reach, name, what).on(&self.facts, [at]))?;
                }
                hosts.iter().for_each(|&at| self.enter(at, url));
            }
            Task::Reset => hosts.iter().for_each(|&at| self.reset(at)),
            Task::MoveServer => {
                hosts.iter().for_each(|&at| self.machines[at].server = None);
                self.check_now(name)?;
                hosts.iter().for_each(|&at| self.machines[at].server = self.facts.samples[at].new_server);
            }
        }
        self.check_now(name)
    }

    fn tries(&self, at: usize, url: Url) -> Result<(), String> {
        let caller = Caller { home: Some((at, &self.machines[at])), shared: &self.shared, retries: false };
        self.now()
            .reach(caller, url)
            .map_err(|loss| format!("{} would join through {url}, and {loss}", self.facts.samples[at].name))
    }

    /// A server that joins gets the names that the cluster's own settings have.
    pub(super) fn enter(&mut self, at: usize, url: Option<Url<'p>>) {
        let (server, is_kubeadm) = (self.facts.samples[at].new_server, self.facts.subject.to.cluster.is_kubeadm());
        let mut names_files =
            self.facts.samples[at].new.files.iter().filter(|file| file.purpose == Purpose::CertificateNames);
        let has_names_file =
            !is_kubeadm && names_files.any(|file| self.machines[at].version_of(&file.path) == Some(&file.sha256));
        let has_new_names = has_names_file || self.machines.iter().any(|machine| machine.has_new_names);
        let machine = &mut self.machines[at];
        (machine.is_joined, machine.server, machine.has_new_names) = (true, server, has_new_names);
        machine.kubelet = [url.filter(|_| is_kubeadm || server.is_none()); 2];
        machine.admin = url.filter(|_| is_kubeadm && server.is_some());
    }

    /// It ends the pods and wipes Kubernetes's folders. Services, other files and `/etc/hosts` stay.
    fn reset(&mut self, at: usize) {
        let distribution = self.facts.subject.to.cluster.distribution;
        let Machine { mut files, mut programs, mut strays, names, has_old_labels, has_new_labels, .. } =
            std::mem::take(&mut self.machines[at]);
        files.retain(|(path, _)| !path.starts_with(distribution.static_pod_dir) && !path.contains("/rancher/"));
        let ended = programs.extract_if(.., |(program, life)| program.manifest().is_some() || *life == Life::Stopping);
        strays.extend(ended.flat_map(|(program, _)| &program.claims).map(|claim| claim.address));
        self.machines[at] =
            Machine { files, programs, strays, names, has_old_labels, has_new_labels, ..Machine::default() };
        self.duties.release(at);
    }

    pub(super) fn play_off_hosts(&mut self, step: &'p Step) -> Result<(), Fault> {
        let Subject { from, to, .. } = self.facts.subject;
        self.done_to_objects.push(&step.action);
        let is_complete = to.objects.iter().all(|new| self.is_applied(new));
        let shared = &mut self.shared;
        let is_shared =
            |old: &OwnedObject| old.target != Target::Cluster && to.objects.iter().any(|new| new.object == old.object);
        match &step.action {
            Action::Apply { .. } if is_complete => {
                let is_in_place = from.objects.iter().any(is_shared);
                let is_taken = |new: &Listener| from.listeners.iter().any(|old| old.covers(new.port));
                if shared.has_old_front
                    && !is_in_place
                    && from.cluster.kind() == to.cluster.kind()
                    && to.listeners.iter().any(is_taken)
                {
                    return Err(Fault::new(
                        Invariant::Progress,
                        &step.id,
                        "the old balancer still has the node port".into(),
                    ));
                }
                (shared.has_new_front, shared.has_old_front) = (true, shared.has_old_front && !is_in_place);
            }
            Action::Delete { objects, .. } => {
                for old in from.objects.iter().filter(|old| objects.contains(&old.object)) {
                    shared.has_old_front &= from.objects.iter().any(is_shared) && !is_shared(old);
                }
                shared.has_new_front &= !to.objects.iter().any(|new| objects.contains(&new.object));
            }
            Action::HttpRequest { method, .. } if method == "DELETE" => shared.has_old_front = false,
            Action::HttpRequest { .. } => {
                (shared.has_new_front, shared.has_old_front) =
                    (true, shared.has_old_front && from.cluster.kind() != to.cluster.kind());
            }
            Action::Label { labels, .. } => {
                for (machine, _) in
                    self.machines.iter_mut().zip(&self.facts.samples).filter(|(_, sample)| step.hosts.has(&sample.name))
                {
                    machine.has_new_labels |= labels.values().all(Option::is_some);
                    machine.has_old_labels = false;
                }
            }
            _ => {}
        }
        self.check_now(&step.id)
    }
}
