//! Compares the end of a plan with what a fresh install gives.

use super::world::{Life, Machine, Sample, Url};
use super::{Fault, Invariant, Proof, Subject};
use crate::state::installed::{Client, OwnedObject, Program};
use crate::state::{Purpose, Target};

impl<'p> Proof<'p> {
    pub(super) fn check_end(&self) -> Result<(), Fault> {
        let on_hosts = || {
            let mut hosts = self.facts.samples.iter().enumerate();
            hosts.find_map(|(at, sample)| {
                Some((Some(at), format!("on {}, {}", sample.name, self.difference_on(at, sample, &self.machines[at])?)))
            })
        };
        if let Some((at, what)) = on_hosts().or_else(|| Some((None, self.shared_difference()?))) {
            return Err(Fault::new(Invariant::End, "", what).on(&self.facts, at));
        }
        let (now, to) = (self.now(), self.facts.subject.to);
        // Such a plan knows too little of the other hosts to tell that a client of theirs never worked.
        let is_one_hosts_removal = self.facts.subject.artifacts.is_empty() && to.cluster.entrance.is_some();
        // Clients outside are a person's to move, and a first install leaves alone what it does not know.
        let matters = |at: Option<usize>, client| {
            client != Client::Outside
                && (!is_one_hosts_removal || self.duties.has(at, client))
                && at.is_none_or(|at| to.cluster.nodes.has(&self.facts.samples[at].name))
        };
        match now
            .gaps(now.places(), matters)
            .first()
            .filter(|_| !self.facts.subject.is_teardown && !self.facts.has_no_way_out())
        {
            None => Ok(()),
            Some(gap) => Err(Fault::new(Invariant::Reach, "", gap.in_words(&self.facts)).on(&self.facts, gap.at)),
        }
    }

    fn difference_on(&self, at: usize, sample: &Sample<'p>, machine: &Machine<'p>) -> Option<String> {
        let (Subject { from, to, is_teardown, .. }, new) = (self.facts.subject, sample.new);
        // k3s and RKE2 read theirs at each start, and clients may still dial its names.
        let may_stay = |path: &str| {
            !to.cluster.is_kubeadm()
                && sample.old.file(path).is_some_and(|file| file.purpose == Purpose::CertificateNames)
        };
        if let Some((path, _)) = machine.files.iter().find(|(path, _)| new.file(path).is_none() && !may_stay(path)) {
            return Some(format!("{path} is left over"));
        }
        // A first install takes a host that is no node through `prepare` alone, and a removal writes nothing.
        if let Some(file) = new.files.iter().find(|file| machine.version_of(&file.path) != Some(&file.sha256)) {
            return Some(format!("{} is not the new one", file.path));
        }
        let is_outlived = |program: &Program| is_teardown && program.is_daemon_set();
        let mut programs = machine.all_programs(&self.facts, at, &self.shared).chain(machine.programs.iter().copied());
        let is_wanted = |program| {
            new.programs.iter().any(|new| {
                new == program || (new.is_daemon_set() && new.has_runner_of(program) && new.claims == program.claims)
            })
        };
        if let Some((program, _)) =
            programs.find(|(program, life)| (!is_wanted(program) || *life != Life::Running) && !is_outlived(program))
        {
            return Some(format!("the old {} may still run", program.name));
        }
        let runs =
            |new: &&Program| machine.all_programs(&self.facts, at, &self.shared).any(|(own, _)| own.has_runner_of(new));
        if let Some(program) = new.programs.iter().find(|program| !runs(program) && !program.is_doubtful) {
            return Some(format!("{} does not run", program.name));
        }
        if let Some(address) = machine.strays.first() {
            return Some(format!("{address} may be left on a link"));
        }
        let is_renamed = || sample.old.labels.iter().all(|old| to.labels_object(&old.object(&sample.name)));
        let may_keep_labels =
            (to.cluster.nodes.has(&sample.name) && to.cluster.kind() == from.cluster.kind()) || is_renamed();
        if (machine.has_old_labels && new.labels.is_empty() && !may_keep_labels)
            || (!new.labels.is_empty() && !machine.has_new_labels)
        {
            return Some("the labels are not the new ones".into());
        }
        if to.cluster.entrance.is_none() || !to.cluster.has(&sample.name) {
            return None;
        }

        if machine.is_joined != to.cluster.nodes.has(&sample.name)
            || machine.server.is_some() != sample.new_server.is_some()
        {
            return Some("the host does not have its new role".into());
        }
        let has_names = machine.names.len() == new.names.len()
            && new.names.iter().all(|entry| machine.address_of(&entry.name) == Some(entry.address));
        let own = sample.new_server.and_then(|server| server.url());
        let is_right = |now: Option<Url>, client| {
            let wanted = Url::of(new.dial(client).or(to.dial(client)));
            // Where the goal leaves a server's kubelet to the installer, it may use its own API server.
            let may_be_own =
                client == Client::Kubelet && new.dial(client).is_none() && now == own.as_deref().map(Url::parse);
            wanted.is_none()
                || now == wanted
                || may_be_own
                || (now.is_none() && (client == Client::Admin || new.dial(client).is_none()))
        };
        let differences = [
            ("/etc/hosts", has_names),
            ("kubelet's server", machine.kubelet.iter().all(|&url| is_right(url, Client::Kubelet))),
            ("admin.conf", is_right(machine.admin, Client::Admin)),
        ];
        differences
            .iter()
            .find(|(_, is_right)| !is_right)
            .map(|(what, _)| format!("{what} is not as a fresh install leaves it"))
    }

    fn shared_difference(&self) -> Option<String> {
        let (Subject { from, to, is_teardown, .. }, shared) = (self.facts.subject, &self.shared);
        let is_left = |old: &&OwnedObject| {
            let is_succeeded = |new: &OwnedObject| {
                new.object == old.object || (old.target == Target::Provider && new.target == old.target)
            };
            let exists = (old.target != Target::Provider || old.url.is_some())
                && !(is_teardown && old.target == Target::Cluster);
            exists && !to.objects.iter().any(is_succeeded) && !self.is_deleted(old)
        };
        if let Some(old) = from.objects.iter().find(is_left) {
            return Some(format!("the {} {} is left over", old.object.kind, old.object.name));
        }
        let is_missing = |new: &&OwnedObject| new.target == Target::ManagementCluster && !self.is_applied(new);
        if let Some(new) = to.objects.iter().find(is_missing) {
            return Some(format!("the {} {} is not the new one", new.object.kind, new.object.name));
        }
        let of_nodes = to.cluster.url_of_nodes();
        let endpoint = of_nodes.as_deref().map(Url::parse);
        let dials = [
            (Client::KubeProxy, shared.kube_proxy, endpoint),
            (Client::NetworkPlugin, shared.plugin, endpoint),
            (Client::ClusterInfo, shared.cluster_info, Url::of(to.dial(Client::ClusterInfo))),
        ];
        dials.into_iter().find_map(|(client, now, wanted)| {
            now.zip(wanted).filter(|(now, wanted)| now != wanted).map(|(now, _)| format!("{client} still dials {now}"))
        })
    }
}
