//! The model: what each machine has, and what the whole cluster shares.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::Subject;
use crate::order::{IntoOrdered, Order};
use crate::state::installed::{Client, Dial, Program, Setup};
use crate::state::{ApiServer, Installed, Purpose, RunKind, Task};
use crate::values::{HostName, HostSet, Port, socket, split_url};

/// What stays the same throughout.
#[derive(Clone)]
pub struct Facts<'f> {
    pub subject: Subject<'f>,
    pub samples: Vec<Sample<'f>>,
    /// The samples that have an API server at an address, before or after.
    pub servers_at: BTreeMap<IpAddr, Vec<usize>>,
    /// The names that the certificates lack at the start.
    pub new_names: Vec<&'f str>,
}

/// A host that stands for all that the states and the plan treat alike.
#[derive(Clone)]
pub struct Sample<'s> {
    pub hosts: HostSet,
    pub name: HostName,
    pub old: &'s Setup,
    pub new: &'s Setup,
    pub old_server: Option<&'s ApiServer>,
    pub new_server: Option<&'s ApiServer>,
    /// Whether it is reset or moved, or is not in the new cluster.
    pub is_leaving: bool,
    /// The indexes of the steps that name it.
    pub steps: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Url<'u> {
    pub host: &'u str,
    pub ip: Option<IpAddr>,
    pub port: Port,
}

/// kubelet starts and stops pods in its own time. Until a wait has seen it done, a pod may be running or not.
#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Starting,
    Running,
    Stopping,
}

#[derive(Clone, Default)]
pub struct Machine<'m> {
    pub is_joined: bool,
    pub server: Option<&'m ApiServer>,
    pub has_new_names: bool,
    /// Each path with its digest.
    pub files: Vec<(&'m str, &'m str)>,
    pub programs: Vec<(&'m Program, Life)>,
    /// The addresses that a program which has stopped may have left on its link.
    pub strays: Vec<IpAddr>,
    pub has_spare: bool,
    /// Whether a label keeps the DaemonSet off it.
    pub is_excluded: bool,
    pub has_old_labels: bool,
    pub has_new_labels: bool,
    pub names: Vec<(&'m str, IpAddr)>,
    /// What its kubeconfig says, and what the running kubelet has read. Absent if that is not known.
    pub kubelet: [Option<Url<'m>>; 2],
    pub admin: Option<Url<'m>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shared<'s> {
    pub kube_proxy: Option<Url<'s>>,
    pub plugin: Option<Url<'s>>,
    pub cluster_info: Option<Url<'s>>,
    pub outside: Option<Url<'s>>,
    /// Whether DNS leads to the new balancer.
    pub has_new_dns: bool,
    pub has_old_front: bool,
    pub has_new_front: bool,
    /// Whether the old and the new DaemonSet have pods.
    pub daemon_sets: [bool; 2],
}

impl<'u> Url<'u> {
    pub fn parse(url: &'u str) -> Self {
        let (host, port, _) = split_url(url);
        Self { host, ip: host.parse().ok(), port }
    }

    pub fn of(dial: Option<&'u Dial>) -> Option<Self> {
        dial.map(|dial| Self::parse(&dial.url))
    }
}

impl std::fmt::Display for Url<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&socket(self.host, self.port))
    }
}

impl<'f> Facts<'f> {
    pub fn new(subject: Subject<'f>) -> Self {
        let Subject { from, to, steps, runs, .. } = subject;
        let (old, new) = (&from.cluster, &to.cluster);
        let servers: Vec<_> = old.servers.iter().chain(&new.servers).map(|server| HostSet::one(&server.host)).collect();
        let named = steps.iter().map(|step| &step.hosts).chain(runs.iter().map(|run| &run.hosts));
        let setups = from.hosts.iter().chain(&to.hosts).map(|group| &group.hosts);
        let members = [&old.nodes, &new.nodes, &new.other_hosts, &from.unknown_hosts];
        let is_cycled =
            |at: &usize| matches!(runs[*at].kind, RunKind::Manual { task: Task::Reset | Task::MoveServer, .. });

        let mut samples = Vec::new();
        for (hosts, sets) in HostSet::partition(named.chain(setups).chain(members).chain(&servers)) {
            let host = &hosts[0];
            let of_runs = sets.iter().filter_map(|at| at.checked_sub(steps.len())).filter(|&at| at < runs.len());
            let own_runs: Vec<_> = of_runs.collect();
            let (old_server, new_server) = (old.server(host), new.server(host));
            let keeps_role = match (old_server, new_server) {
                (Some(old), Some(new)) => old.is_same_as(new),
                (None, None) => true,
                _ => !old.nodes.has(host),
            };
            let sample = Sample {
                name: host.clone(),
                old: from.setup_of(host),
                new: to.setup_of(host),
                old_server,
                new_server,
                is_leaving: !new.nodes.has(host) || (!keeps_role && own_runs.iter().any(is_cycled)),
                steps: sets.iter().copied().take_while(|&at| at < steps.len()).collect(),
                hosts,
            };
            // Like hosts can affect each other only through an address that they may hold, and two show all of that.
            if sample.hosts.len() > 1 && sample.old.claims().chain(sample.new.claims()).next().is_some() {
                samples.push(Sample { name: sample.hosts[1].clone(), ..sample.clone() });
            }
            samples.push(sample);
        }
        samples.order_by(|left, right| left.name.cmp(&right.name));

        let silent = from.survey.iter().flat_map(|survey| &survey.silent);
        let mut servers_at: BTreeMap<_, Vec<_>> = silent.map(|&address| (address, Vec::new())).into_map();
        for (at, sample) in samples.iter().enumerate() {
            for address in sample
                .old_server
                .into_iter()
                .chain(sample.new_server)
                .flat_map(|server| [server.address, server.bind_address])
                .flatten()
            {
                let there = servers_at.entry(address).or_default();
                there.extend((there.last() != Some(&at)).then_some(at));
            }
        }
        let dials = || from.clients.iter().chain(from.hosts.iter().flat_map(|group| &group.setup.clients));
        let is_in_use = |name: &&String| {
            old.certificate_names.contains(name) || dials().any(|dial| split_url(&dial.url).0 == *name)
        };
        let new_names = new.certificate_names.iter().filter(|name| !is_in_use(name)).map(|name| &**name).collect();
        Self { subject, samples, servers_at, new_names }
    }

    pub fn hosts(&self, samples: impl IntoIterator<Item = usize>) -> HostSet {
        HostSet::union_of(&samples.into_iter().map(|at| self.samples[at].hosts.clone()).collect::<Vec<_>>())
    }

    pub fn side(&self, side: Side) -> &'f Installed {
        if side == Side::Old { self.subject.from } else { self.subject.to }
    }

    /// Whether a front is removed from a cluster whose servers have no known address.
    pub fn has_no_way_out(&self) -> bool {
        let (old, new) = (&self.subject.from.cluster, &self.subject.to.cluster);
        old.is_off_hosts()
            && new.entrance.is_none()
            && old.servers.iter().all(|server| server.direct_address().is_none())
    }

    /// The pod that a DaemonSet gives a server.
    pub fn daemon(&self, side: Side, sample: &Sample<'f>) -> Option<&'f Program> {
        let own = if side == Side::Old { sample.old } else { sample.new };
        let programs = own.programs.iter().chain(self.side(side).programs());
        programs.filter(|program| program.is_daemon_set()).min_by_key(|program| program.is_doubtful)
    }
}

impl<'m> Machine<'m> {
    pub fn at_start(facts: &Facts<'m>, sample: &Sample<'m>, is_bare: bool) -> Self {
        let Subject { from, runs, .. } = facts.subject;
        let is_joined = from.cluster.nodes.has(&sample.name) && !(is_bare && from.unknown_hosts.has(&sample.name));
        let (old, server) = (sample.old, sample.old_server.filter(|_| is_joined));
        let dial = |client| Url::of(old.dial(client).or(from.dial(client)));
        let kubelet = dial(Client::Kubelet).filter(|_| is_joined && (from.cluster.is_kubeadm() || server.is_none()));
        let has_names_file =
            sample.new.files.iter().any(|file| file.purpose == Purpose::CertificateNames && old.files.contains(file));
        // The installer that starts a cluster is given the names.
        let was_given_names = runs.iter().any(|run| run.is_task(Task::Init));
        Self {
            is_joined,
            server,
            has_new_names: was_given_names || (has_names_file && !from.cluster.is_kubeadm()),
            files: old.files.iter().map(|file| (&*file.path, &*file.sha256)).collect(),
            programs: old
                .programs
                .iter()
                .filter(|program| !program.is_daemon_set())
                .map(|program| (program, Life::Running))
                .collect(),
            is_excluded: server.is_some()
                && from.programs().any(|program| program.is_daemon_set() && !program.is_doubtful)
                && !old.programs.iter().any(Program::is_daemon_set),
            has_old_labels: !old.labels.is_empty(),
            has_new_labels: old.labels == sample.new.labels,
            names: old.names.iter().map(|entry| (&*entry.name, entry.address)).collect(),
            kubelet: [kubelet; 2],
            admin: dial(Client::Admin).filter(|_| server.is_some()),
            ..Self::default()
        }
    }

    pub fn version_of(&self, path: &str) -> Option<&'m str> {
        self.files.iter().find(|(own, _)| *own == path).map(|(_, version)| *version)
    }

    pub fn address_of(&self, name: &str) -> Option<IpAddr> {
        self.names.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, address)| *address)
    }

    /// Its programs, with the pods that the DaemonSets give it. Those that only may be there are left out.
    pub fn all_programs<'a>(
        &'a self,
        facts: &'a Facts<'m>,
        at: usize,
        shared: &Shared,
    ) -> impl Iterator<Item = (&'m Program, Life)> + 'a {
        let has_pods = self.server.is_some() && !self.is_excluded;
        let sides = [Side::Old, Side::New]
            .into_iter()
            .zip(shared.daemon_sets)
            .filter(move |(_, is_there)| has_pods && *is_there);
        let daemons = sides.filter_map(move |(side, _)| Some((facts.daemon(side, &facts.samples[at])?, Life::Running)));
        self.programs.iter().copied().chain(daemons).filter(|(program, _)| !program.is_doubtful)
    }
}

impl<'s> Shared<'s> {
    /// What `kubeadm init` writes into the cluster.
    pub fn init(&mut self, to: &'s Installed) {
        self.cluster_info = Url::of(to.dial(Client::ClusterInfo));
        self.kube_proxy = self.cluster_info.filter(|_| to.dial(Client::KubeProxy).is_some());
    }

    pub fn at_start(facts: &Facts<'s>) -> Self {
        let Subject { from, to, .. } = facts.subject;
        let dial = |client| Url::of(from.dial(client));
        Self {
            kube_proxy: dial(Client::KubeProxy),
            plugin: dial(Client::NetworkPlugin),
            cluster_info: dial(Client::ClusterInfo),
            outside: dial(Client::Outside),
            has_new_dns: false,
            has_old_front: from.cluster.front().is_some(),
            // Before a first install, somebody else's balancer is taken to be in place.
            has_new_front: (from.cluster.entrance.is_none() && to.objects.is_empty())
                || to.objects.iter().any(|new| new.url.is_some()),
            daemon_sets: [from.programs().any(Program::is_daemon_set), false],
        }
    }
}
