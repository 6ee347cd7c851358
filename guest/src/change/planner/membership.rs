//! Hosts that join the cluster, leave it, or change their place in it.

use super::groups::{Fate, Group};
use super::{Planner, Refusal, manual_runs};
use crate::model::Entry;
use crate::plan::Route;
use crate::state::installed::{Client, Dial, HostsEntry, Setup};
use crate::state::{Action, ApiServer, Phase, Purpose, Step, When};
use crate::values::{HostName, HostSet};

impl<'p> Planner<'p> {
    pub(super) fn boot(&mut self) {
        let is_new = |group: &Group| {
            group.fate != Fate::Departs && (!group.is_old || (group.is_unknown && self.is_first_install()))
        };
        let hosts = self.hosts(|group| self.goal.has_user_data && is_new(group));
        self.add_runs(manual_runs::boot(hosts));
    }

    pub(super) fn reissue_certificates(&mut self) {
        let (old, new) = (&self.from.cluster, &self.to.cluster);
        let scripts_do_it = !new.is_kubeadm() && new.front().is_none();
        let installer_does_it = self.is_first_install()
            && (new.is_off_hosts() || self.goal.init_host.is_some_and(|host| self.from.unknown_hosts.has(host)));
        let names: Vec<_> =
            new.certificate_names.iter().filter(|name| !old.certificate_names.contains(name)).cloned().collect();
        // A host that is `absent` in a first install may be long gone.
        let is_gone = |group: &Group| self.is_first_install() && group.fate == Fate::Departs;
        let hosts =
            self.hosts(|group| group.old_server.is_some() && !is_gone(group) && !scripts_do_it && !installer_does_it);
        self.add_runs(manual_runs::reissue(new, &names, hosts));
    }

    /// The steps that let hosts join.
    pub(super) fn prepare_newcomers(&mut self, anchor: Option<&ApiServer>, is_detour: bool) {
        if self.is_first_install() {
            let steps = self.needed(|step| step.phase == Phase::Prepare, |group| group.is_unknown || !group.is_joined);
            let is_test = |step: &&Step| step.phase == Phase::Prepare && step.runs_on_hosts() && step.action.is_test();
            let is_left_out = |step: &&Step| {
                steps.iter().all(|kept| kept.id != step.id) && step.group.is_none() && step.when.is_known_at_start()
            };
            let unknown = self.hosts(|group| group.is_unknown);
            for test in self.goal.steps.iter().filter(is_test).filter(is_left_out) {
                self.plan.add(Step { hosts: test.hosts.intersection(&unknown), ..test.clone() });
            }
            return self.plan.steps.extend(steps);
        }
        // On a detour, a machine with user data is made only after this phase.
        let is_names_file = |step: &Step| {
            let is_it =
                |id| self.goal.artifacts.iter().any(|file| file.id == id && file.purpose == Purpose::CertificateNames);
            step.phase == Phase::Prepare
                && step.action.artifact().is_some_and(is_it)
                && !(is_detour && self.goal.has_user_data)
        };
        let steps = self.needed(is_names_file, |group| group.fate == Fate::Joins || group.is_unknown);
        self.plan.steps.extend(steps);

        let Some(entrance) = self.from.cluster.entrance.as_ref().filter(|_| !is_detour && !self.joins_directly())
        else {
            return;
        };
        let through =
            |server: &ApiServer| if server.port == entrance.port { server.direct_address() } else { server.address };
        let address =
            if entrance.kind == Entry::LocalProxy { anchor.and_then(through) } else { self.from.cluster.vip() };
        let Some((name, address)) = entrance.domain.clone().zip(address) else { return };
        let action = Action::SetHostsEntry { name: name.clone(), address, candidates: Vec::new() };
        let why = "It joins by a way that works already.";
        let fresh = self.hosts(|group| {
            group.fate == Fate::Joins || (group.is_unknown && group.will_be_node && group.fate == Fate::Stays)
        });
        let when = When::not_joined(self.to.cluster.distribution);
        self.plan.add(Step::new("prepare-hosts-entry", Phase::Prepare, &fresh, action.clone(), why).when(when));
        let returning = self.hosts(|group| group.fate == Fate::Resets && group.will_be_node);
        self.plan.add(Step::new("rejoin-hosts-entry", Phase::Prepare, &returning, action, why));
        for group in self.groups.iter_mut().filter(|group| group.fate == Fate::Joins || returning.has(&group.hosts[0]))
        {
            group.has.names = vec![HostsEntry { name: name.to_lowercase(), address }];
        }
    }

    /// A node of k3s or RKE2 is told where to register. Only an endpoint that stays, and that it can reach, will do.
    fn joins_directly(&self) -> bool {
        !self.to.cluster.is_kubeadm() && (self.endpoint_moves() || self.from.cluster.kind() == Some(Entry::LocalProxy))
    }

    pub(super) fn change_members(&mut self, anchor: Option<&'p ApiServer>, is_detour: bool) -> Result<(), Refusal> {
        if self.is_first_install() {
            self.start_cluster();
            return Ok(());
        }
        let fallback = || self.groups.iter().filter(|group| !group.fate.is_cycled()).find_map(|group| group.old_server);
        let Some(inviter) = anchor.or_else(fallback).or(self.from.cluster.servers.first()) else { return Ok(()) };
        let lingering = self.from.survey.as_ref().map(|survey| &survey.lingering);
        self.add_runs(lingering.and_then(|hosts| manual_runs::forget(&self.to.cluster, hosts, &inviter.host)));
        self.change_some(inviter, is_detour, |group| !group.hosts.has(&inviter.host));
        if self.groups.iter().any(|group| group.hosts.has(&inviter.host) && group.fate.is_cycled()) {
            let heir = self.lasting_server(Some(&inviter.host)).ok_or(Refusal::OnlyServerMoves)?;
            self.phase(Phase::Handover, |planner| {
                planner.send_shared_to(Phase::Handover, "handover-", heir);
                planner.send_nodes_to(Phase::Handover, "handover-", heir, |_| true);
                vec![HostSet::one(&heir.host)]
            });
            self.change_some(heir, true, |group| group.hosts.has(&inviter.host));
        }
        Ok(())
    }

    fn start_cluster(&mut self) {
        let cluster = &self.to.cluster;
        let Some(entrance) = &cluster.entrance else { return };
        let may_be_new = self.hosts(|group| group.is_unknown && group.will_be_node);
        let init_host = self.goal.init_host.filter(|host| may_be_new.has(host));
        self.add_runs(manual_runs::change_dns(entrance));
        self.add_runs(init_host.and_then(|host| manual_runs::init(cluster, host)));
        let Some(first) = self.goal.first_server.filter(|_| cluster.is_on_hosts() || init_host.is_some()) else {
            return;
        };
        let first = HostSet::one(first);
        // Unless the input tells, any of the servers may be the one that has yet to join.
        let is_known = self.goal.is_first_server_known || cluster.servers.len() == 1 || !may_be_new.covers(&first);
        let (inviters, joiners) =
            if is_known { (first.clone(), may_be_new.without(&first)) } else { (cluster.server_hosts(), may_be_new) };
        let url = self.to.dial(Client::Joining).map(|dial| dial.url.clone());
        self.add_runs(manual_runs::join(cluster, &joiners, inviters, url));
    }

    /// Resets, moves and joins some of the hosts, with the help of a server that is not among them.
    fn change_some(&mut self, helper: &ApiServer, is_detour: bool, is_meant: impl Fn(&Group) -> bool) {
        let cluster = &self.to.cluster;
        let direct = helper.url().filter(|_| is_detour || self.joins_directly()).map(|url| Route::to(&url));
        let url = match cluster.is_kubeadm() {
            true => self.shared_dial(Client::ClusterInfo).map(|dial| dial.url.clone()),
            false => direct.or_else(|| Route::balanced(&self.from.cluster)).map(|route| route.node_url(cluster)),
        };
        let joins =
            |group: &Group| is_meant(group) && group.will_be_node && matches!(group.fate, Fate::Joins | Fate::Resets);
        let may_join =
            |group: &Group| is_meant(group) && group.will_be_node && group.is_unknown && group.fate == Fate::Stays;
        let moving = self
            .groups
            .iter()
            .filter(|group| is_meant(group) && group.fate == Fate::Moves)
            .filter_map(|group| group.new_server);
        let mut runs: Vec<_> = moving.map(manual_runs::move_server).collect();
        runs.extend(manual_runs::reset(
            cluster,
            self.hosts(|group| is_meant(group) && group.fate == Fate::Resets),
            &helper.host,
        ));
        runs.extend(manual_runs::join(
            cluster,
            &self.hosts(|group| joins(group) || may_join(group)),
            HostSet::one(&helper.host),
            url.clone(),
        ));
        self.add_runs(runs);

        let is_ours = !cluster.is_off_hosts();
        let is_assumed = self.shared_dial(Client::ClusterInfo).is_some_and(|dial| dial.is_assumed);
        for group in
            self.groups.iter_mut().filter(|group| is_meant(group) && !matches!(group.fate, Fate::Stays | Fate::Departs))
        {
            group.was_moved = group.fate == Fate::Moves;
            if !group.was_moved {
                let is_server = group.new_server.is_some();
                let dial = |client| url.as_ref().filter(|_| group.will_be_node).map(|url| Dial::new(client, url));
                // From 1.33, a server's kubelet joins through the endpoint and then goes to its own API server.
                group.kubelet = dial(Client::Kubelet)
                    .filter(|_| cluster.is_kubeadm() || !is_server)
                    .map(|dial| Dial { is_assumed: is_ours, ..dial });
                group.admin = dial(Client::Admin)
                    .filter(|_| cluster.is_kubeadm() && is_server)
                    .map(|dial| Dial { is_assumed, ..dial });
                (group.is_kubelet_certain, group.is_excluded) = (false, false);
            }
            if group.fate == Fate::Resets {
                group.has = Setup {
                    names: std::mem::take(&mut group.has.names),
                    labels: std::mem::take(&mut group.has.labels),
                    ..Setup::default()
                };
            }
            (group.is_joined, group.old_server, group.fate, group.is_new) =
                (group.will_be_node, group.new_server, Fate::Stays, true);
        }
    }

    pub(super) fn retire(&mut self) {
        let hosts = self.goal.absent.intersection(&self.from.cluster.nodes);
        let helper: Option<&HostName> = self.goal.first_server;
        self.add_runs(
            helper.into_iter().flat_map(|helper| manual_runs::reset(&self.to.cluster, hosts.clone(), helper)),
        );
    }
}
