//! What a balancer leaves behind, and the steps that take it away.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::Plan;
use super::clients::{self, Route};
use crate::model::{Cluster, Entry, Host, names_of};
use crate::state::{Action, Artifact, Condition, ObjectRef, OnFailure, Phase, Purpose, Step, Target};
use crate::values::{HostAddress, HostSet, usability};

/// One thing that a balancer put somewhere. A footprint lists them in the order in which they must go.
#[derive(Clone, PartialEq)]
pub struct Trace {
    pub hosts: HostSet,
    pub thing: Thing,
}

#[derive(Clone, PartialEq)]
pub enum Thing {
    File(String),
    /// A running container, which stops once the things listed before it are gone.
    Container(String),
    Service(String),
    Address(IpAddr),
    /// Anything else, by the step that undoes it.
    UndoneBy {
        id: String,
        target: Target,
        action: Action,
        why: String,
    },
}

impl Trace {
    pub fn new(hosts: &HostSet, thing: Thing) -> Self {
        Self { hosts: hosts.clone(), thing }
    }

    /// A static pod whose container is named like its manifest. kubespray's manifests end in `.yml`.
    pub fn static_pod(cluster: &Cluster, hosts: &HostSet, name: &str) -> [Self; 3] {
        let manifest = |ending| Thing::File(format!("{}/{name}.{ending}", cluster.distribution.static_pod_dir));
        [manifest("yaml"), manifest("yml"), Thing::Container(name.into())].map(|thing| Self::new(hosts, thing))
    }

    /// The VIP on those of `hosts` that do not have that address as their own.
    pub fn vip(cluster: &Cluster, hosts: &HostSet) -> Option<Self> {
        let vip = cluster.vip().filter(|&ip| usability(HostAddress { ip, prefix: None }).is_ok())?;
        let is_owner = |name: &str| cluster.host(name).is_some_and(|host| host.owns(vip));
        Some(Self::new(&hosts.filter(|name| !is_owner(name)), Thing::Address(vip)))
    }

    pub fn undone_by(id: &str, target: Target, hosts: &HostSet, action: Action, why: &str) -> Self {
        Self::new(hosts, Thing::UndoneBy { id: id.into(), target, action, why: why.into() })
    }

    pub fn labels(
        id: &str,
        target: Target,
        hosts: &HostSet,
        objects: Vec<ObjectRef>,
        keys: &[&str],
        why: &str,
    ) -> Self {
        let labels: BTreeMap<_, _> = keys.iter().map(|&key| (key.to_owned(), None)).collect();
        Self::undone_by(id, target, hosts, Action::Label { objects, labels, kubeconfig: None }, why)
    }

    /// Adds a trace to a list, or its hosts to the one of the same thing.
    pub fn merge_into(traces: &mut Vec<Trace>, trace: Trace) {
        match traces.iter_mut().find(|known| known.thing == trace.thing) {
            Some(known) => known.hosts = known.hosts.union(&trace.hosts),
            None => traces.push(trace),
        }
    }

    /// What remains to be removed if `wanted` stays.
    pub fn without(mut self, wanted: &Trace) -> Option<Self> {
        match (&mut self.thing, &wanted.thing) {
            (
                Thing::UndoneBy { action: Action::Delete { objects, .. }, .. },
                Thing::UndoneBy { action: Action::Delete { objects: kept, .. }, .. },
            ) => {
                objects.retain(|object| !kept.contains(object));
                (!objects.is_empty()).then_some(self)
            }
            // A provider's balancer is updated in place, never replaced.
            (Thing::UndoneBy { target: Target::Provider, .. }, Thing::UndoneBy { target: Target::Provider, .. }) => {
                None
            }
            (thing, kept) if thing == kept => {
                self.hosts = self.hosts.without(&wanted.hosts);
                (!self.hosts.is_empty()).then_some(self)
            }
            _ => Some(self),
        }
    }

    fn removal(&self, phase: Phase) -> Step {
        let step = |id: String, action, why| Step::new(id, phase, &self.hosts, action, why);
        match self.thing.clone() {
            Thing::File(path) => {
                let id = format!("remove{}", path.replace(['/', '.'], "-"));
                step(id, Action::RemoveFile { path }, "It is no longer wanted here.")
            }
            Thing::Container(container) => {
                let id = format!("wait-for-{container}-to-stop");
                step(
                    id,
                    Action::Wait(Condition::ContainerStopped { container }),
                    "While it runs, it keeps its port or address.",
                )
            }
            Thing::Service(service) => {
                step(format!("stop-{service}"), Action::StopService { service }, "It is no longer wanted here.")
            }
            Thing::Address(address) => {
                let why = "A balancer that was killed leaves its address on the link.";
                step("remove-vip".into(), Action::RemoveAddress { address }, why)
            }
            Thing::UndoneBy { id, target, action, why } => {
                Step::new(id, phase, &self.hosts, action, why).target(target)
            }
        }
    }
}

pub fn removal_steps(traces: &[Trace], phase: Phase) -> Vec<Step> {
    traces.iter().map(|trace| trace.removal(phase)).collect()
}

/// Adds the removal of an earlier balancer to a plan that installs a new one. A pod that holds the port or the VIP
/// that the new one needs goes just before that starts, and comes back if it fails. The rest goes last.
pub fn make_way(plan: &mut Plan, cluster: &Cluster, artifacts: &[Artifact], leftovers: Vec<Trace>) {
    let holds_vip = |name: &str| name.contains("kube-vip");
    let competes = |name: &str| holds_vip(name) == (cluster.balancer.entry() == Entry::Vip);
    let pod_folder = cluster.distribution.static_pod_dir;
    let is_in_the_way = |thing: &Thing| match thing {
        Thing::File(path) => path.strip_prefix(pod_folder).is_some_and(competes),
        Thing::Container(name) => competes(name),
        _ => false,
    };
    let starts_balancer = |step: &Step| {
        let written = artifacts.iter().find(|artifact| step.action.artifact() == Some(&artifact.id));
        step.phase == Phase::Joined
            && written.is_some_and(|file| file.static_pod().is_some() || file.purpose == Purpose::ElectionConfig)
    };
    let placed = names_of(cluster.placement());
    // With nothing to write, the new balancer is already there.
    let mut place = plan.steps.iter().position(starts_balancer);
    let group = place.and_then(|at| plan.steps[at].group.clone());
    for mut trace in leftovers {
        if let Some(at) = place.as_mut().filter(|_| is_in_the_way(&trace.thing) && trace.hosts.overlaps(&placed)) {
            let removal = Trace { hosts: trace.hosts.intersection(&placed), ..trace.clone() }.removal(Phase::Joined);
            let removal = Step { group: group.clone(), max_parallel: Some(1), ..removal.with_prefix("displace-") };
            for later in plan.steps[*at..].iter_mut().filter(|later| later.group == group && !removal.action.is_test())
            {
                if let OnFailure::Restore { restore_steps } = &mut later.on_failure {
                    restore_steps.push(removal.id.clone());
                }
            }
            plan.steps.insert(*at, removal);
            *at += 1;
            trace.hosts = trace.hosts.without(&placed);
        }
        plan.add(trace.removal(Phase::Finish).with_prefix("old-"));
    }
}

/// Who is losing the balancer.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// It goes on elsewhere.
    SomeHosts,
    Everywhere,
}

/// Takes the balancer off `hosts`, after moving the clients that need it. Tells whether they could be moved.
pub fn take_off(plan: &mut Plan, cluster: &Cluster, hosts: &HostSet, extent: Extent, footprint: &[Trace]) -> bool {
    let clients = match (cluster.balancer.entry(), extent) {
        (Entry::LocalProxy, _) => {
            hosts.filter(|name| cluster.host(name).is_some_and(|host| cluster.balancer.belongs_on(cluster, host)))
        }
        (Entry::Vip, Extent::Everywhere) => names_of(cluster.hosts.iter().filter(|host| host.is_node())),
        _ => HostSet::default(),
    };
    let leaving = if extent == Extent::SomeHosts { hosts.clone() } else { HostSet::default() };
    let moved =
        clients.is_empty() || bypass(plan, cluster, Phase::Joined, &clients, extent, |host| !leaving.has(host.name));

    let start = plan.steps.len();
    let steps = removal_steps(footprint, Phase::Joined);
    steps.into_iter().for_each(|step| plan.add(step));
    if cluster.balancer.entry() == Entry::Vip {
        plan.roll_since(start, "removal");
    }
    moved
}

/// Ends the removal from `hosts` by putting back what the balancer replaced there.
pub fn put_back(plan: &mut Plan, cluster: &Cluster, hosts: &HostSet, extent: Extent) {
    let emptied = plan.steps.iter().filter(|step| matches!(step.action, Action::RemoveFile { .. }));
    let emptied = emptied.fold(HostSet::default(), |all, step| all.union(&step.hosts));
    // An old balancer that ran again on one host would fight the others for the VIP.
    let resume = extent == Extent::Everywhere || cluster.balancer.entry() != Entry::Vip;
    let why = "What fairlead replaced here is the host's own.";
    plan.add(Step::new("put-back", Phase::Joined, &hosts.intersection(&emptied), Action::PutBack { resume }, why));
}

/// Points `clients` straight at a control-plane host that `stays`. Tells whether there is one.
pub fn bypass(
    plan: &mut Plan,
    cluster: &Cluster,
    phase: Phase,
    clients: &HostSet,
    extent: Extent,
    stays: impl Fn(&Host) -> bool,
) -> bool {
    let is_reachable = |host: &&Host| host.address.is_some_and(|address| usability(address).is_ok());
    let server = cluster.active_control_planes().filter(is_reachable).find(|host| stays(host));
    let Some((server, route)) = server.and_then(|server| Some((server, Route::direct(cluster, server)?))) else {
        return false;
    };
    if extent == Extent::Everywhere {
        clients::repoint_kube_proxy(plan, cluster, phase, server, &route);
    }
    let route = if extent == Extent::SomeHosts { route.for_all() } else { route };
    clients::repoint(plan, cluster, phase, clients, &route);
    true
}
