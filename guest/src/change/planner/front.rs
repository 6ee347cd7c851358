//! A balancer off the hosts: in a management cluster, at a provider, or somebody else's.

use std::collections::{BTreeMap, BTreeSet};

use super::Planner;
use super::manual_runs;
use crate::model::Entry;
use crate::order::IntoOrdered;
use crate::state::installed::{Client, HostLabels, OwnedObject};
use crate::state::{Action, Condition, ObjectRef, Phase, Step, Target};
use crate::values::{HostName, HostSet};

impl Planner<'_> {
    /// Whether the new front is the old one, changed in place.
    pub(super) fn keeps_front(&self) -> bool {
        let (Some(old), Some(new)) = (self.from.cluster.front(), self.to.cluster.front()) else { return false };
        let shares_object =
            || self.from.objects.iter().any(|old| self.to.objects.iter().any(|new| new.object == old.object));
        old.kind == new.kind && (old.kind != Entry::NodePort || shares_object())
    }

    /// Whether a provider has yet to make the balancer, so that nothing else can be planned.
    pub(super) fn must_wait_for_new_front(&self) -> bool {
        !self.is_first_install() && !self.keeps_front() && self.goal.steps.iter().any(plans_again)
    }

    /// Adds the chosen steps that the front still needs. Tells whether the plan goes on after them.
    pub(super) fn change_front(&mut self, phase: Phase, is_chosen: impl Fn(&Step) -> bool) -> bool {
        let is_new = |target| {
            let is_there = |new: &OwnedObject| {
                self.from.objects.iter().any(|old| old.target == target && old.sha256 == new.sha256)
            };
            self.to.objects.iter().any(|new| new.target == target && !is_there(new))
        };
        let needed = |step: &Step| match &step.action {
            _ if self.is_first_install() => Some(step.clone()),
            Action::Apply { artifact } => {
                let new = self.goal.artifacts.iter().find(|new| new.id == *artifact)?;
                self.from.objects.iter().all(|old| old.sha256.as_ref() != Some(&new.sha256)).then(|| step.clone())
            }
            Action::Label { objects, labels, kubeconfig } => {
                let hosts = self.hosts(|group| group.has.labels != group.wants.labels).intersection(&step.hosts);
                let objects = step
                    .hosts
                    .iter()
                    .zip(objects)
                    .filter(|(host, _)| hosts.has(host))
                    .map(|(_, object)| object.clone())
                    .collect();
                let action = Action::Label { objects, labels: labels.clone(), kubeconfig: kubeconfig.clone() };
                (!hosts.is_empty()).then(|| Step { action, hosts, ..step.clone() })
            }
            // What the old state is known to have is deleted at the end, by its name.
            Action::Delete { .. } => {
                let is_unseen = |old: &OwnedObject| old.target == step.target && old.sha256.is_none();
                self.from.objects.iter().any(is_unseen).then(|| step.clone())
            }
            _ => is_new(step.target).then(|| step.clone()),
        };
        let steps = self.goal.steps.iter().filter(|step| !step.runs_on_hosts() && is_chosen(step));
        let steps: Vec<_> = steps.filter_map(needed).collect();
        let goes_on = self.is_first_install() || !steps.iter().any(plans_again);
        steps.into_iter().for_each(|step| self.add_off_hosts(Step { phase, ..step }));
        goes_on
    }

    /// Takes away what the old front has and the new one does not. If it `is_in_the_way` and is not fairlead's, a person must.
    pub(super) fn remove_front(&mut self, phase: Phase, is_in_the_way: bool) {
        let step = |id: &str, target, hosts: &HostSet, action, why: &str| {
            Step::new(id, phase, hosts, action, why).target(target)
        };
        let (mut steps, nobody) = (Vec::new(), HostSet::default());
        steps.extend(self.unlabel().into_iter().map(|(id, hosts, action)| {
            step(&id, Target::ManagementCluster, &hosts, action, "Frees the hosts for another cluster.")
        }));
        let is_unwanted = |old: &&OwnedObject| self.to.objects.iter().all(|new| new.object != old.object);
        let unwanted = |target| self.from.objects.iter().filter(is_unwanted).filter(move |old| old.target == target);
        let objects: Vec<_> = unwanted(Target::ManagementCluster).map(|old| old.object.clone()).collect();
        if !objects.is_empty() {
            let (id, why) = if self.keeps_front() {
                ("prune", "The old settings left these behind.")
            } else {
                ("delete-balancer", "The tenant's balancer is no longer wanted.")
            };
            steps.push(step(id, Target::ManagementCluster, &nobody, Action::Delete { objects, kubeconfig: None }, why));
        }
        for old in unwanted(Target::Provider).filter(|_| !self.keeps_front()) {
            if let Some(url) = old.url.clone() {
                let why = "It has this cluster's name and tag. Its address is lost for good.";
                steps.push(step(
                    "delete-balancer",
                    Target::Provider,
                    &nobody,
                    Action::HttpRequest { method: "DELETE".into(), url, artifact: None },
                    why,
                ));
            } else if let Some(url) = old.listing.clone() {
                let why = "Only the account's listing tells whether the balancer is there, and whose it is.";
                steps.push(step(
                    "list-balancers",
                    Target::Provider,
                    &nobody,
                    Action::Wait(Condition::RenderAgain { url, seconds: 0 }),
                    why,
                ));
            }
        }
        steps.into_iter().for_each(|step| self.add_off_hosts(step));
        if let Some(old) = self.from.cluster.front().filter(|old| is_in_the_way && old.kind == Entry::External) {
            self.add_runs([manual_runs::release_endpoint(old)]);
        }
    }

    /// One step for each set of labels that hosts lose. A draining host keeps its own.
    fn unlabel(&self) -> Vec<(String, HostSet, Action)> {
        let has_labels = self.to.cluster.kind() == Some(Entry::NodePort);
        let mut lost: BTreeMap<Vec<&String>, BTreeSet<(&HostName, ObjectRef)>> = BTreeMap::new();
        for group in &self.groups {
            let is_kept = |old: &&HostLabels| {
                let is_same = |new: &HostLabels| (&new.namespace, &new.name) == (&old.namespace, &old.name);
                has_labels && group.will_be_node && group.wants.labels.iter().all(is_same)
            };
            for old in group.has.labels.iter().filter(|old| !is_kept(old)) {
                let objects = group.hosts.iter().map(|host| (host, old.object(host)));
                let objects = objects.filter(|(_, object)| !self.to.labels_object(object));
                objects.for_each(|it| _ = lost.entry(old.labels.keys().collect()).or_default().insert(it));
            }
        }
        let mut steps = Vec::new();
        for (keys, hosts) in lost {
            let id =
                if steps.is_empty() { "unlabel-hosts".into() } else { format!("unlabel-hosts-{}", steps.len() + 1) };
            let (names, labels) = (
                hosts.iter().map(|(host, _)| (*host).clone()).collect(),
                keys.into_iter().map(|key| (key.clone(), None)).into_map(),
            );
            steps.push((
                id,
                names,
                Action::Label {
                    objects: hosts.into_iter().map(|(_, object)| object).collect(),
                    labels,
                    kubeconfig: None,
                },
            ));
        }
        steps
    }

    /// What a person must do before the nodes can go to a new front. `was_taken` tells that its place has only now come free.
    pub(super) fn announce_front(&mut self, was_taken: bool) {
        let Some(new) = self.to.cluster.front().filter(|_| !self.is_first_install()) else { return };
        if new.kind == Entry::External && (was_taken || self.endpoint_moves()) {
            self.add_runs([manual_runs::provide_endpoint(new)]);
        }
        if (self.endpoint_moves() || self.from.cluster.domain() != new.domain.as_deref()) && self.dns_changes() {
            self.add_runs(manual_runs::change_dns(new));
        }
    }

    /// Once the new balancer works, and before the old one goes.
    pub(super) fn announce_endpoint(&mut self) {
        let Some(new) = self.to.cluster.entrance.as_ref().filter(|_| self.endpoint_moves()) else { return };
        self.add_runs(manual_runs::change_dns(new).filter(|_| new.kind.is_on_hosts() && self.dns_changes()));
        let [before, after] = [self.from, self.to].map(|side| side.dial(Client::Outside).map(|dial| &dial.url));
        self.add_runs(manual_runs::update_clients(new).filter(|_| before != after));
    }

    fn dns_changes(&self) -> bool {
        let [old, new] = [self.from, self.to]
            .map(|side| side.cluster.entrance.as_ref().map(|entrance| (&entrance.domain, entrance.address)));
        old != new || new.is_some_and(|(_, address)| address.is_none())
    }
}

fn plans_again(step: &Step) -> bool {
    matches!(step.action, Action::Wait(Condition::RenderAgain { .. }))
}
