//! haproxy in a management cluster, in front of a tenant cluster's hosts.

mod labels;
mod objects;
mod rules;
mod settings;

pub use settings::Hosted;

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use super::proxy::route::Route;
use crate::document::{self, Document};
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{API_PORT, Addressing, Balancer, Cluster, Entry, Host, Local, Ports, Role, Tuning};
use crate::rules::RuleSet;
use crate::state::{Action, Target};
use crate::values::{Bounded, Port, PortRange};
use objects::management_step;
use settings::{API_LISTEN_PORT, API_PREFIX, ServiceType, WORKERS_PREFIX, Workload};

impl Balancer for Hosted {
    fn entry(&self) -> Entry {
        Entry::NodePort
    }

    fn ports(&self, _: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        let api = api.unwrap_or(API_PORT);
        Ports { api, endpoint: endpoint.or(self.node_port.filter(|_| self.is_on_node_ports())).unwrap_or(api) }
    }

    fn addressing(&self, cluster: &Cluster, host: &Host) -> Addressing {
        let is_backend =
            host.is_control_plane() || (host.roles.has(Role::Worker) && self.worker_ports().next().is_some());
        match is_backend {
            true if self.is_bare_metal(cluster, host) => Addressing::FromNetworkData,
            true => Addressing::Static,
            false => Addressing::Nothing,
        }
    }

    fn dialled_host(&self, cluster: &Cluster) -> Option<String> {
        let stated = cluster.endpoint.domain.map(ToString::to_string);
        let of_service = || format!("{API_PREFIX}{}.{}.svc", cluster.name, self.namespace());
        let stated = stated.or_else(|| Some(cluster.endpoint.address?.to_string()));
        stated.or_else(|| (self.service_type() == ServiceType::ClusterIp).then(of_service))
    }

    fn node_ports(&self, cluster: &Cluster) -> Vec<(PortRange, String)> {
        let api = self.node_port.or(self.is_on_node_ports().then_some(cluster.endpoint.port));
        let api = api.map(|port| (PortRange { first: port, last: port }, "cluster.balancer.nodePort".into()));
        api.into_iter().chain(self.service_ports().into_iter().filter(|_| self.is_on_node_ports())).collect()
    }

    fn service_ports(&self) -> Vec<(PortRange, String)> {
        let of_workers = self.worker_ports.iter().flatten().map(|range| (*range, "workerPorts".to_owned()));
        let of_listeners = self.listeners().iter().enumerate().filter_map(|(at, listener)| {
            Some((PortRange { first: listener.port?, last: listener.port? }, format!("listeners[{at}].port")))
        });
        of_workers.chain(of_listeners).map(|(ports, field)| (ports, format!("cluster.balancer.{field}"))).collect()
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Local::beside(self.local_proxy, &self.local_proxy_settings)
    }

    fn listeners(&self) -> &[document::Listener] {
        self.listeners.as_deref().unwrap_or_default()
    }

    fn outside_name(&self, cluster: &Cluster) -> Option<(String, &'static str)> {
        Some((
            format!("the objects `{}/{API_PREFIX}{}`", self.namespace(), cluster.stated.name.as_ref()?),
            "cluster.name",
        ))
    }

    fn has_one_replica(&self) -> bool {
        self.workload == Some(Workload::Deployment) && self.replicas == Some(Bounded(1))
    }

    fn tuning(&self, cluster: &Cluster) -> Option<Tuning<'_>> {
        Some(self.haproxy(cluster))
    }
}

impl Installer for Hosted {
    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        let api = Route::api(cluster, &self.haproxy(cluster), API_LISTEN_PORT);
        let port = self.node_port.filter(|_| self.is_on_node_ports()).unwrap_or(cluster.endpoint.port);
        let mut wanted = self.deploy(job, "api", API_PREFIX, &[api], &[port]);

        // They get an haproxy of their own, so that a new worker cuts no connection to the API.
        let mut routes: Vec<_> = self.worker_ports().map(|port| Route::to_workers(cluster, port)).collect();
        routes.extend(Route::listeners(cluster, &self.haproxy(cluster)));
        if !routes.is_empty() {
            let ports: Vec<_> = routes.iter().map(|route| route.port).collect();
            wanted.extend(self.deploy(job, "workers", WORKERS_PREFIX, &routes, &ports));
        }
        let objects = self.possible_objects(cluster).into_iter().filter(|object| !wanted.contains(object)).collect();
        let why = "Other settings may have left these behind.";
        job.plan.add(management_step("prune", Action::Delete { objects, kubeconfig: None }, why));
        labels::claim(self, job);
    }

    fn in_force(&self, cluster: &Cluster) -> Json {
        json!({
            "namespace": self.namespace(),
            "nodeSelector": self.node_selector(),
            "image": self.haproxy(cluster).image_in(cluster),
            "serviceType": self.service_type(),
            "workload": self.workload(),
            "replicas": self.replicas(),
            "resources": self.resources(),
        })
    }

    fn footprint(&self, footprint: &mut Footprint) {
        labels::footprint(self, footprint);
        footprint.installed.own(Target::ManagementCluster, self.possible_objects(footprint.cluster));
    }

    fn rules(&self) -> Option<&'static RuleSet> {
        Some(&rules::RULES)
    }

    fn check_removal(&self, cluster: &Cluster, _: bool, findings: &mut Findings) {
        rules::require_name(cluster, findings);
    }

    fn check_change(&self, old: &Cluster, new: &Cluster, findings: &mut Findings) {
        rules::replaced_service::compare(old, new, findings);
    }
}
