//! The state that a change starts from.

use std::net::IpAddr;

use serde_json::{Value as Json, json};

use crate::balancers::{self, Type};
use crate::model::{Cluster, Entry, State, names_of};
use crate::plan::Situation;
use crate::plan::teardown::{Extent, Thing, Trace};
use crate::rendering::Rendering;
use crate::state::{Action, Artifact, Step};
use crate::values::{HostSet, Port};

pub struct Before<'c> {
    pub kind: Type,
    pub url: Option<String>,
    pub port: Option<Port>,
    pub vip: Option<IpAddr>,
    pub cert_names: Vec<String>,
    pub hosts: HostSet,
    /// The control-plane hosts.
    pub servers: HostSet,
    pub active_servers: HostSet,
    pub placement: HostSet,
    pub artifacts: Vec<Artifact>,
    /// Each step as JSON, since a saved one may come from another release, with its hosts.
    pub steps: Vec<(Json, HostSet)>,
    pub footprint: Footprint<'c>,
}

pub enum Footprint<'c> {
    Of(&'c Cluster<'c>),
    /// What a saved response shows of it.
    Saved(Vec<Trace>),
}

impl<'c> Before<'c> {
    pub fn of(cluster: &'c Cluster<'c>, kind: Type, rendering: Rendering) -> Self {
        let step = |step: Step| (json!(Step { hosts: HostSet::default(), ..step.clone() }), step.hosts);
        Self {
            kind,
            url: cluster.url(),
            port: Some(cluster.endpoint.port),
            vip: cluster.vip(),
            cert_names: cluster.cert_names(),
            hosts: names_of(cluster.present()),
            servers: names_of(cluster.control_planes()),
            active_servers: names_of(cluster.active_control_planes()),
            placement: names_of(cluster.placement()),
            artifacts: rendering.artifacts,
            steps: rendering.steps.into_iter().map(step).collect(),
            footprint: Footprint::Of(cluster),
        }
    }

    /// Nothing, if only its response was saved.
    pub fn cluster(&self) -> Option<&'c Cluster<'c>> {
        if let Footprint::Of(cluster) = self.footprint { Some(cluster) } else { None }
    }

    pub fn entry(&self) -> Entry {
        self.kind.entry()
    }

    /// Workers that become control plane. They leave the cluster and join again.
    pub fn promoted(&self, cluster: &Cluster) -> HostSet {
        names_of(cluster.control_planes()).intersection(&self.hosts).without(&self.servers)
    }

    /// Hosts that have yet to join, the promoted ones included.
    pub fn newcomers(&self, cluster: &Cluster) -> HostSet {
        names_of(cluster.present()).without(&self.hosts).union(&self.promoted(cluster))
    }

    pub fn situation(&self, cluster: &Cluster) -> Situation {
        let absent = names_of(cluster.hosts.iter().filter(|host| host.state == State::Absent));
        // A saved response shows only the hosts on which fairlead works, so off the hosts it tells nothing of the workers.
        let knows_hosts = self.cluster().is_some() || self.entry().is_on_hosts();
        let newcomers = self.newcomers(cluster);
        Situation::Change {
            newcomers: if knows_hosts {
                newcomers
            } else {
                newcomers.intersection(&names_of(cluster.control_planes()))
            },
            promoted: self.promoted(cluster),
            retired: absent.intersection(&self.hosts),
            new_names: cluster
                .required_cert_names()
                .into_iter()
                .filter(|name| !self.cert_names.contains(name))
                .collect(),
            endpoint_moves: self.url != cluster.url() || self.vip != cluster.vip(),
        }
    }

    pub fn traces_on(&self, hosts: &HostSet, extent: Extent) -> Vec<Trace> {
        match &self.footprint {
            Footprint::Of(cluster) => balancers::installer(cluster).footprint(cluster, hosts, extent),
            Footprint::Saved(traces) => {
                let applies =
                    |trace: &&Trace| extent == Extent::Everywhere || !matches!(trace.thing, Thing::UndoneBy { .. });
                traces
                    .iter()
                    .filter(applies)
                    .map(|trace| Trace { hosts: trace.hosts.intersection(hosts), ..trace.clone() })
                    .collect()
            }
        }
    }

    /// The hosts of the old steps that did the same as `action`, if there were any.
    pub fn did(&self, action: &Action, artifacts: &[Artifact]) -> Option<HostSet> {
        let merge = |left: HostSet, right: HostSet| left.union(&right);
        if let Some(new) = artifacts.iter().find(|new| action.artifact() == Some(&new.id)) {
            let is_same = |old: &&Artifact| (&old.sha256, &old.path, old.mode) == (&new.sha256, &new.path, new.mode);
            return self.artifacts.iter().filter(is_same).map(|old| old.hosts.clone()).reduce(merge);
        }
        let Json::Object(wanted) = json!(action) else { return None };
        let is_same = |(old, _): &&(Json, HostSet)| wanted.iter().all(|(key, value)| old.get(key) == Some(value));
        self.steps.iter().filter(is_same).map(|(_, hosts)| hosts.clone()).reduce(merge)
    }
}
