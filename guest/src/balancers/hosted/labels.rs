//! The labels on BareMetalHosts that release them to Cluster API. They are Airship SIP's, so that existing host
//! selectors keep working.

use std::collections::BTreeMap;

use super::objects::management_step;
use super::settings::Hosted;
use crate::balancers::footprint::Footprint;
use crate::job::{Job, group_hosts};
use crate::model::{Cluster, Host, State, names_of};
use crate::order::IntoOrdered;
use crate::state::installed::HostLabels;
use crate::state::{Action, Fact, ObjectRef, Statement, Step};
use crate::values::HostSet;

const API_VERSION: &str = "metal3.io/v1alpha1";
const KIND: &str = "BareMetalHost";
pub const KEYS: [&str; 3] =
    ["sip.airshipit.org/cluster-namespace", "sip.airshipit.org/cluster-name", "sip.airshipit.org/node-type"];

pub fn claim(settings: &Hosted, job: &mut Job) {
    let cluster = job.cluster;
    for (id, node_type, is_control_plane) in
        [("label-workers", "Worker", false), ("label-control-plane", "ControlPlane", true)]
    {
        let is_meant = |host: &&Host| {
            host.state == State::Active
                && host.is_control_plane() == is_control_plane
                && settings.labels_host(cluster, host)
        };
        let hosts = names_of(cluster.nodes().filter(is_meant));
        if hosts.is_empty() {
            continue;
        }
        let values = [settings.namespace(), cluster.name, node_type];
        let labels: BTreeMap<_, String> =
            KEYS.iter().zip(values).map(|(key, value)| (key.to_string(), value.into())).into_map();
        state(settings, cluster.nodes().filter(is_meant), &labels, &mut job.installed);
        let labels = labels.into_iter().map(|(key, value)| (key, Some(value))).into_map();
        let action = Action::Label { objects: objects(settings, cluster, &hosts), labels, kubeconfig: None };
        let why = "Cluster API may now take these hosts, so the balancer comes first.";
        job.plan.add(Step { hosts, ..management_step(id, action, why) });
    }
}

pub fn footprint(settings: &Hosted, footprint: &mut Footprint) {
    let cluster = footprint.cluster;
    let nodes =
        footprint.hosts.iter().filter_map(|name| cluster.host(name)).filter(|host| settings.labels_host(cluster, host));
    state(settings, nodes, &KEYS.iter().map(|&key| (key.into(), String::new())).into_map(), footprint.installed);
}

fn state<'h>(
    settings: &Hosted,
    hosts: impl Iterator<Item = &'h Host<'h>>,
    labels: &BTreeMap<String, String>,
    installed: &mut Statement,
) {
    let place = |host: &'h Host| (host.stated.namespace.as_deref(), host.stated.bare_metal_host.as_deref());
    for (_, hosts, (namespace, name)) in group_hosts(hosts, place) {
        let (api_version, kind, namespace) =
            (API_VERSION.into(), KIND.into(), namespace.unwrap_or(settings.namespace()).into());
        let (name, labels) = (name.map(Into::into), labels.clone());
        installed.add(&hosts, Fact::Labels(HostLabels { api_version, kind, namespace, name, labels }));
    }
}

fn objects(settings: &Hosted, cluster: &Cluster, hosts: &HostSet) -> Vec<ObjectRef> {
    let object = |host: &Host| {
        let namespace = host.stated.namespace.as_deref().unwrap_or(settings.namespace());
        ObjectRef::new(API_VERSION, KIND, Some(namespace), host.stated.bare_metal_host.as_deref().unwrap_or(host.name))
    };
    hosts.iter().filter_map(|name| cluster.host(name)).map(object).collect()
}
