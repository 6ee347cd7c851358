//! Takes programs and files off the hosts.

use std::collections::BTreeMap;

use super::Planner;
use super::groups::{Fate, Group};
use super::obstacles::successor;
use crate::order::Order;
use crate::state::installed::{HostGroup, OwnedFile, Program, Runner};
use crate::state::{Action, Condition, ObjectRef, Phase, Purpose, Step, Target, When};
use crate::values::{HostSet, split_url};

/// The group of the steps that take a VIP's holder away.
pub const REMOVAL_GROUP: &str = "removal";
const UNWANTED: &str = "It is no longer wanted here.";

/// What a host loses.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The programs that have no successor, with their files.
    Replaced,
    /// Those, and every program that may hold the VIP.
    ReplacedAndHolders,
    /// All that the goal does not have.
    Unwanted,
    Everything,
}

/// The order in which things go. The VIP leaves before the proxy behind it, and a config after its program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Holder,
    Manifest,
    Objects,
    Container,
    Address,
    /// Of a proxy's pod that a VIP led to.
    ProxyManifest,
    ProxyContainer,
    Service,
    /// Files do not show what runs, so a holder must not seem to be there without its proxy.
    ElectionConfig,
    File,
}

/// The steps by their turns and ids, each with the hosts that need it.
#[derive(Default)]
struct Removals(BTreeMap<(Turn, String), (Action, &'static str, Vec<HostSet>)>);

impl Removals {
    fn add(&mut self, turn: Turn, id: String, action: Action, why: &'static str, hosts: &HostSet) {
        // Another host may lose the same pod, with no VIP in front of it.
        let id = if matches!(turn, Turn::ProxyManifest | Turn::ProxyContainer) { id + "-behind-vip" } else { id };
        self.0.entry((turn, id)).or_insert((action, why, Vec::new())).2.push(hosts.clone());
    }

    fn stop(&mut self, program: &Program, staying: &[Program], is_behind_vip: bool, hosts: &HostSet) {
        if let Runner::Service { service } = &program.runner {
            let turn = if program.claims.is_empty() { Turn::Service } else { Turn::Holder };
            self.add(
                turn,
                format!("stop-{service}"),
                Action::StopService { service: service.clone() },
                UNWANTED,
                hosts,
            );
        }
        // If a pod of that name stays, a container of that name goes on running.
        if let Some(name) =
            program.container().filter(|&name| !staying.iter().any(|other| other.container() == Some(name)))
        {
            let stopped = Action::Wait(Condition::ContainerStopped { container: name.into() });
            self.add(
                if is_behind_vip { Turn::ProxyContainer } else { Turn::Container },
                format!("wait-for-{name}-to-stop"),
                stopped,
                "While it runs, it keeps its port or address.",
                hosts,
            );
        }
        let addresses = program.claims.iter().map(|claim| claim.address);
        for (at, address) in
            addresses.filter(|&address| staying.iter().all(|other| other.claim_on(address).is_none())).enumerate()
        {
            let is_other = self
                .0
                .get(&(Turn::Address, "remove-vip".into()))
                .is_some_and(|(known, ..)| *known != Action::RemoveAddress { address });
            let id = if at > 0 || is_other {
                format!("remove-vip-{}", address.to_string().replace(['.', ':'], "-"))
            } else {
                "remove-vip".into()
            };
            let why = "A balancer that was killed leaves its address on the link.";
            self.add(Turn::Address, id, Action::RemoveAddress { address }, why, hosts);
        }
    }

    fn remove(&mut self, file: &OwnedFile, is_behind_vip: bool, hosts: &HostSet) {
        let turn = match file.purpose {
            _ if is_behind_vip => Turn::ProxyManifest,
            _ if starts_pods(file) => Turn::Manifest,
            Purpose::ElectionConfig => Turn::ElectionConfig,
            _ => Turn::File,
        };
        let id = format!("remove{}", file.path.replace(['/', '.'], "-"));
        self.add(turn, id, Action::RemoveFile { path: file.path.clone() }, UNWANTED, hosts);
    }
}

fn starts_pods(file: &OwnedFile) -> bool {
    file.purpose == Purpose::StaticPod || file.purpose.holds_objects()
}

fn stops(group: &Group, scope: Scope, program: &Program) -> bool {
    match scope {
        Scope::Everything => true,
        Scope::ReplacedAndHolders if !program.claims.is_empty() => true,
        _ => successor(group, program).is_none(),
    }
}

impl Planner<'_> {
    pub(super) fn take_off(&mut self, phase: Phase, prefix: &str, scope_of: impl Fn(&Group) -> Option<Scope>) {
        let scopes: Vec<_> = self.groups.iter().map(scope_of).collect();
        let keeps_daemon_set = self.groups.iter().zip(&scopes).any(|(group, scope)| {
            let goes_on = |program: &Program| scope.is_none_or(|scope| !stops(group, scope, program));
            group.has.programs.iter().any(|program| program.is_daemon_set() && goes_on(program))
        });
        // An earlier plan may have taken the pods and the files, and left the objects.
        let has_pods = self.groups.iter().any(|group| group.has.programs.iter().any(Program::is_daemon_set));
        let ends_daemon_set = self.has_old_objects && !keeps_daemon_set && (has_pods || phase == Phase::Finish);
        let deletion = self.deletion(ends_daemon_set, phase);
        let cluster = &self.to.cluster;
        let (mut removals, mut has_holder) = (Removals::default(), false);
        for (group, scope) in self.groups.iter_mut().zip(scopes).filter_map(|(group, scope)| Some((group, scope?))) {
            let programs = std::mem::take(&mut group.has.programs);
            let (stopping, staying): (Vec<_>, Vec<_>) =
                programs.into_iter().partition(|program| stops(group, scope, program));
            let loses_vip = stopping.iter().any(|program| !program.claims.is_empty());
            let is_behind_vip =
                |program: &Program| loses_vip && program.listeners.iter().any(|it| !it.servers.is_empty());
            for program in &stopping {
                has_holder |= !program.claims.is_empty();
                removals.stop(program, &staying, is_behind_vip(program), &group.hosts);
                if program.is_daemon_set() && !ends_daemon_set {
                    let exclusion = Action::exclusion(cluster.distribution, &group.hosts[0], true);
                    let id = format!("exclude-{}-{}", program.name, group.hosts[0]);
                    removals.add(
                        Turn::Objects,
                        id,
                        exclusion,
                        "Takes the DaemonSet's pod off this node alone.",
                        &group.hosts,
                    );
                    group.is_excluded = true;
                }
            }
            // Every server can delete the objects, so it does not matter which of them goes first.
            let deletes = if ends_daemon_set && has_pods {
                stopping.iter().any(Program::is_daemon_set)
            } else {
                Some(&group.hosts[0]) == self.goal.first_server
            };
            if let Some(action) = deletion.clone().filter(|_| deletes) {
                removals.add(
                    Turn::Objects,
                    "delete-objects".into(),
                    action,
                    "Removing a file does not delete its objects.",
                    &group.hosts,
                );
            }
            let wants = group.wants;
            let goes = |file: &OwnedFile| match scope {
                // k3s and RKE2 read theirs at each start, and clients may still dial its names.
                _ if file.purpose == Purpose::CertificateNames && !cluster.is_kubeadm() => {
                    wants.files.iter().any(|new| new.purpose == file.purpose && new.path != file.path)
                        && scope == Scope::Unwanted
                }
                Scope::Everything => true,
                Scope::Unwanted => wants.file(&file.path).is_none(),
                _ => {
                    let is_used_by = |programs: &[Program]| programs.iter().any(|program| file.belongs_to(program));
                    (is_used_by(&stopping) && !is_used_by(&staying))
                        || (ends_daemon_set && file.purpose.holds_objects())
                }
            };
            for file in group.has.files.extract_if(.., |file| goes(file)) {
                let is_of_proxy = |program: &Program| is_behind_vip(program) && program.manifest() == Some(&file.path);
                removals.remove(&file, stopping.iter().any(is_of_proxy), &group.hosts);
                group.removed.extend(starts_pods(&file).then_some(file.path));
            }
            group.has.programs = staying;
        }
        self.has_old_objects &= !ends_daemon_set;

        let start = self.plan.steps.len();
        self.add_removals(removals, phase, prefix, ends_daemon_set);
        if has_holder {
            self.plan.roll_since(start, REMOVAL_GROUP);
        }
    }

    fn add_removals(&mut self, removals: Removals, phase: Phase, prefix: &str, ends_daemon_set: bool) {
        let (cluster, is_teardown) = (&self.to.cluster, self.goal.is_teardown);
        for ((turn, id), (action, why, hosts)) in removals.0 {
            let target = if turn == Turn::Objects { Target::Cluster } else { Target::Host };
            // Without the API, a DaemonSet's pod stops only with its node.
            if !(is_teardown && (turn == Turn::Objects || (turn == Turn::Container && ends_daemon_set))) {
                let step =
                    Step::new(format!("{prefix}{id}"), phase, &HostSet::union_of(&hosts), action, why).target(target);
                // A host that was reset has neither the credentials nor the pod.
                self.plan.add(if turn == Turn::Objects { step.when(When::joined(cluster.distribution)) } else { step });
            }
        }
    }

    /// Of all of the old DaemonSet's objects, or in `finish` of those that the new one does not have.
    fn deletion(&self, ends_daemon_set: bool, phase: Phase) -> Option<Action> {
        let is_pruning = self.has_old_objects && phase == Phase::Finish;
        let is_unwanted = |object: &ObjectRef| {
            ends_daemon_set || (is_pruning && self.to.objects.iter().all(|new| new.object != *object))
        };
        let objects =
            self.from.objects.iter().filter(|owned| owned.target == Target::Cluster).map(|owned| owned.object.clone());
        let applied = |groups: &[HostGroup]| -> Vec<ObjectRef> {
            let files = groups.iter().flat_map(|group| &group.setup.files);
            files.filter(|file| file.purpose.holds_objects()).map(|file| ObjectRef::addon(&file.path)).collect()
        };
        let (mut addons, kept_addons) = (applied(&self.from.hosts), applied(&self.to.hosts));
        addons.order();
        addons.dedup();
        addons.retain(|addon| ends_daemon_set || !kept_addons.contains(addon));
        let objects: Vec<_> = objects.chain(addons).filter(is_unwanted).collect();
        let kubeconfig = Some(self.to.cluster.distribution.admin_kubeconfig.to_owned());
        (!objects.is_empty()).then_some(Action::Delete { objects, kubeconfig })
    }

    /// In `joined`, after all other hosts: a departing host leaves the balancer, and the balancer leaves it. The same goes
    /// for what only may be on a host.
    pub(super) fn see_off_departing(&mut self) {
        let endpoint_moves = self.endpoint_moves();
        let has_own_proxy = if self.is_first_install() { self.to } else { self.from }.cluster.local_port().is_some();
        let dials_departing = |group: &Group| {
            let dials = group.kubelet.iter().chain(&group.admin);
            let others =
                || self.groups.iter().filter(|other| other.fate == Fate::Departs && other.hosts[0] != group.hosts[0]);
            dials
                .filter_map(|dial| split_url(&dial.url).0.parse().ok())
                .any(|address| others().any(|other| other.old_server.is_some_and(|server| server.has_address(address))))
        };
        let stranded = self.hosts(|group| {
            group.fate == Fate::Departs
                && (endpoint_moves || (has_own_proxy && !group.has.programs.is_empty()) || dials_departing(group))
        });
        if let Some(server) = self.lasting_server(None) {
            self.send_nodes_to(Phase::Joined, "departing-", server, |group| stranded.has(&group.hosts[0]));
        }
        // Until `finish`, the shared clients may need the old VIP, or the old port on a server.
        let serves_others =
            |group: &Group| group.holds_vip() || (group.old_server.is_some() && group.running().next().is_some());
        let departs_now = |group: &Group| group.fate == Fate::Departs && !(endpoint_moves && serves_others(group));
        let is_first_install = self.is_first_install();
        self.take_off(Phase::Joined, "", |group| match group.has.programs.iter().any(|program| program.is_doubtful) {
            _ if departs_now(group) => Some(Scope::Everything),
            true if is_first_install => Some(Scope::Unwanted),
            _ => None,
        });
        // An old balancer that ran again on one host would fight the others for the VIP.
        self.put_back(departs_now, self.to.cluster.vip().is_none());
    }

    /// Ends a removal by putting back what the balancer replaced.
    pub(super) fn put_back(&mut self, is_meant: impl Fn(&Group) -> bool, resume: bool) {
        let removals = || {
            self.plan
                .steps
                .iter()
                .filter(|step| step.phase == Phase::Joined && matches!(step.action, Action::RemoveFile { .. }))
        };
        let hosts = self.hosts(|group| is_meant(group) && removals().any(|step| step.hosts.has(&group.hosts[0])));
        let why = "What fairlead replaced here is the host's own.";
        self.plan.add(Step::new("put-back", Phase::Joined, &hosts, Action::PutBack { resume }, why));
    }

    /// Takes the names that nobody dials any more out of `/etc/hosts`.
    pub(super) fn forget_old_names(&mut self, phase: Phase) {
        let mut names: BTreeMap<String, Vec<HostSet>> = BTreeMap::new();
        for group in self.groups.iter_mut().filter(|group| group.fate != Fate::Departs || self.goal.is_teardown) {
            for entry in group.has.names.extract_if(.., |entry| group.wants.address_of(&entry.name).is_none()) {
                names.entry(entry.name).or_default().push(group.hosts.clone());
            }
        }
        for (name, hosts) in names {
            let (id, hosts) = (format!("forget-{name}"), HostSet::union_of(&hosts));
            self.plan.add(Step::new(
                id,
                phase,
                &hosts,
                Action::RemoveHostsEntry { name },
                "Nobody dials this name any more.",
            ));
        }
    }
}
