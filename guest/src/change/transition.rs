//! The plan from one rendering to another.

use std::net::Ipv4Addr;

use super::Before;
use super::narrow::narrow;
use super::rules::stranded_clients;
use crate::balancers::{self, Type};
use crate::findings::Findings;
use crate::job::group_hosts;
use crate::model::{Cluster, Entry, Host, State, names_of};
use crate::plan::teardown::{self, Extent, Thing, Trace, removal_steps};
use crate::plan::{Plan, clients};
use crate::rendering::Rendering;
use crate::state::{Action, Artifact, Condition, Phase, Step, Target, When};
use crate::values::{HostSet, socket, url};

pub fn transition(
    before: &Before,
    cluster: &Cluster,
    kind: Type,
    wanted: Rendering,
    findings: &mut Findings,
) -> Rendering {
    let (promoted, newcomers) = (before.promoted(cluster), before.newcomers(cluster));
    let change = Transition { before, cluster, kind, artifacts: &wanted.artifacts, promoted, newcomers };
    let (mut plan, mut steps) = (Plan::default(), wanted.steps);

    if before.entry().is_on_hosts() && !cluster.balancer.entry().is_on_hosts() {
        let mut added = Plan { steps };
        clients::use_balancer(&mut added, cluster, cluster.balancer.address(cluster));
        steps = added.steps;
    }
    let needs_detour = change.needs_detour();
    let mut steps = narrow(steps, |step| {
        if needs_detour && moves_clients(step) { Some(step.hosts.clone()) } else { change.pending(step) }
    });
    change.join_through_survivor(&mut steps);

    change.verify_remaining_servers(&mut plan);
    let mut moved = change.clean_up_departed(&mut plan);
    let leftovers = change.leftovers();
    if needs_detour {
        moved &= change.detour(&mut plan, steps, leftovers);
    } else {
        plan.steps.extend(steps);
        teardown::make_way(&mut plan, cluster, &wanted.artifacts, leftovers);
    }
    if !moved {
        findings.add(stranded_clients::finding());
    }

    // These never join, or are on their way out, so their scripts must not wait for that.
    let outsiders = names_of(cluster.present().filter(|host| !host.is_node()));
    let has_nothing_to_prepare =
        |name: &_| !plan.steps.iter().any(|step| step.phase == Phase::Prepare && step.hosts.has(name));
    let gone = before.hosts.without(&names_of(cluster.present()));
    let leaving = wanted.leaving.union(&gone).union(&outsiders.filter(has_nothing_to_prepare));
    let steps = plan.into_steps();
    Rendering { artifacts: wanted.artifacts, steps, installed: wanted.installed, leaving }
}

fn moves_clients(step: &Step) -> bool {
    step.group.as_deref() == Some(clients::GROUP) || matches!(step.action, Action::SetKubeProxyServer { .. })
}

struct Transition<'t> {
    before: &'t Before<'t>,
    cluster: &'t Cluster<'t>,
    kind: Type,
    artifacts: &'t [Artifact],
    promoted: HostSet,
    newcomers: HostSet,
}

impl Transition<'_> {
    fn pending(&self, step: &Step) -> Option<HostSet> {
        let done = self.before.did(&step.action, self.artifacts);
        if step.target != Target::Host {
            return done.is_none().then(|| step.hosts.clone());
        }
        let done = done.unwrap_or_default();
        let has_joined = |name: &str| {
            matches!(step.when, When::NotJoined { .. }) && self.cluster.host(name).is_some_and(Host::is_node)
        };
        Some(step.hosts.filter(|name| self.newcomers.has(name) || !(done.has(name) || has_joined(name))))
    }

    /// Whether the old balancer must stop serving before the new one can.
    fn needs_detour(&self) -> bool {
        let (old, new) = (self.before.entry(), self.cluster.balancer.entry());
        let port_moves = self.before.port != Some(self.cluster.endpoint.port);
        match (old, new) {
            (Entry::Vip, Entry::Vip) => {
                port_moves || self.before.kind != self.kind || self.before.vip != self.cluster.vip()
            }
            (Entry::LocalProxy, Entry::LocalProxy) => port_moves,
            _ if !old.is_on_hosts() => false,
            _ => {
                self.cluster.dialled_host().is_none()
                    || self.before.placement.overlaps(&names_of(self.cluster.placement()))
            }
        }
    }

    fn is_survivor(&self, host: &Host) -> bool {
        !self.newcomers.has(host.name)
    }

    /// The first server by name may be the very one that is joining.
    fn join_through_survivor(&self, steps: &mut [Step]) {
        let survivor = self.cluster.active_control_planes().find(|host| self.is_survivor(host));
        let Some((server, ip)) = survivor.and_then(|host| Some((host, host.ip()?))) else { return };
        for step in steps
            .iter_mut()
            .filter(|step| step.phase == Phase::Prepare && self.cluster.balancer.entry() == Entry::LocalProxy)
        {
            if let Action::SetHostsEntry { address, .. } = &mut step.action {
                (*address, step.why) =
                    (ip, format!("It joins through {}, which is already in the cluster.", server.name));
            }
        }
    }

    fn verify_remaining_servers(&self, plan: &mut Plan) {
        let (cluster, active) = (self.cluster, names_of(self.cluster.active_control_planes()));
        if cluster.balancer.entry().is_on_hosts() && !active.covers(&self.before.active_servers) {
            let remaining = cluster.active_control_planes().filter(|host| self.is_survivor(host));
            for (suffix, hosts, bound) in group_hosts(remaining, Host::bind_address) {
                let own_server = Action::Wait(Condition::Api {
                    url: format!("{}/readyz", url("kubernetes", cluster.api_port)),
                    connect_to: Some(socket(bound.unwrap_or(Ipv4Addr::LOCALHOST.into()), cluster.api_port)),
                    kubeconfig: cluster.distribution.kubelet_kubeconfig.to_owned(),
                });
                let why = "A server is taken out only while the others are ready.";
                plan.add(Step::new(
                    format!("verify-remaining-servers{suffix}"),
                    Phase::Joined,
                    &hosts,
                    own_server,
                    why,
                ));
            }
        }
    }

    /// Takes the balancer off hosts that lose it while it goes on elsewhere. Tells whether their clients could be moved.
    fn clean_up_departed(&self, plan: &mut Plan) -> bool {
        let (cluster, before) = (self.cluster, self.before);
        let unplaced = before.placement.without(&names_of(cluster.placement()));
        // The new plan itself cleans up hosts that are marked absent or draining.
        let is_marked = |name: &str| {
            cluster
                .host(name)
                .is_some_and(|host| host.state != State::Active && cluster.balancer.belongs_on(cluster, host))
        };
        let unlisted = before.hosts.filter(|name| cluster.host(name).is_none());
        let departed = if before.kind == self.kind && !self.needs_detour() {
            unplaced.union(&unlisted).filter(|name| !is_marked(name))
        } else {
            HostSet::default()
        };

        // A promoted worker's proxy must leave the port before the API server takes it.
        let promoted = self.promoted.intersection(&unplaced).filter(|_| before.entry() == Entry::LocalProxy);
        let mut moved = true;
        for (phase, prefix, hosts) in
            [(Phase::Prepare, "promote-", promoted.clone()), (Phase::Joined, "departed-", departed.without(&promoted))]
        {
            if hosts.is_empty() {
                continue;
            }
            let mut part = Plan::default();
            let clients = hosts.intersection(&before.placement);
            if before.entry() == Entry::LocalProxy && !clients.is_empty() {
                moved &= teardown::bypass(&mut part, cluster, phase, &clients, Extent::SomeHosts, |host| {
                    self.is_survivor(host)
                });
            }
            part.steps.extend(removal_steps(&before.traces_on(&hosts, Extent::SomeHosts), phase));
            part.steps.into_iter().for_each(|step| plan.add(step.with_prefix(prefix)));
        }
        moved
    }

    /// What the old balancer has and the new one does not, apart from what `clean_up_departed` takes.
    fn leftovers(&self) -> Vec<Trace> {
        let (cluster, before) = (self.cluster, self.before);
        let is_same_kind = before.kind == self.kind;
        let placed = names_of(cluster.placement());
        let hosts = if is_same_kind && !self.needs_detour() {
            before.placement.intersection(&placed)
        } else {
            before.hosts.clone()
        };
        let still_wanted = if is_same_kind {
            balancers::installer(cluster).footprint(cluster, &placed, Extent::Everywhere)
        } else {
            Vec::new()
        };
        let files =
            self.artifacts.iter().filter_map(|file| Some(Trace::new(&file.hosts, Thing::File(file.path.clone()?))));
        let still_wanted: Vec<_> = still_wanted.into_iter().chain(files).collect();

        let traces = before.traces_on(&hosts, Extent::Everywhere).into_iter();
        traces.filter_map(|trace| still_wanted.iter().try_fold(trace, Trace::without)).collect()
    }

    /// Sends clients straight to a server, swaps the balancer, and only then brings them back.
    fn detour(&self, plan: &mut Plan, steps: Vec<Step>, leftovers: Vec<Trace>) -> bool {
        let cluster = self.cluster;
        let clients = names_of(cluster.nodes()).without(&self.newcomers);
        let moved = teardown::bypass(plan, cluster, Phase::Prepare, &clients, Extent::Everywhere, |host| {
            self.is_survivor(host)
        });

        // Until every holder has the new settings, one may put the old address back.
        let is_old_address =
            |trace: &Trace| matches!(trace.thing, Thing::Address(address) if Some(address) != cluster.vip());
        let (last, first): (Vec<_>, Vec<_>) = leftovers.into_iter().partition(is_old_address);
        removal_steps(&first, Phase::Joined).into_iter().for_each(|step| plan.add(step.with_prefix("old-")));
        let outsiders = names_of(cluster.present().filter(|host| !host.is_node()));
        for step in steps {
            let tests_vip = matches!(step.action, Action::Wait(Condition::Api { .. })) && cluster.vip().is_some();
            match step {
                step if moves_clients(&step) => plan.add(Step { phase: Phase::Finish, ..step }),
                // The VIP cannot answer until all its holders have changed.
                _ if tests_vip && step.phase == Phase::Joined => {}
                step if step.phase == Phase::Prepare && outsiders.covers(&step.hosts) => {
                    plan.add(Step { phase: Phase::Joined, ..step })
                }
                step => plan.add(step),
            }
        }
        removal_steps(&last, Phase::Finish).into_iter().for_each(|step| plan.add(step.with_prefix("old-")));
        moved
    }
}
