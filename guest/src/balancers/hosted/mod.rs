//! haproxy in a management cluster, in front of a tenant cluster's hosts.

mod labels;
mod rules;
mod settings;

pub use settings::Hosted;

use serde_json::{Value as Json, json};

use super::footprint::Footprint;
use super::installer::Installer;
use super::proxy::config::{self, Config, Site};
use super::proxy::route::Route;
use crate::document::{self, Document};
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{API_PORT, Addressing, Balancer, Cluster, Entry, HEALTH_PORT, Host, Local, Ports, Role, Tuning};
use crate::rules::RuleSet;
use crate::secrets::passwords;
use crate::state::installed::{Listener, OwnedObject};
use crate::state::{Action, Artifact, ObjectRef, Phase, Purpose, Step, Target, sha256};
use crate::values::{Bounded, HostSet, Port, PortRange};
use settings::{API_LISTEN_PORT, API_PREFIX, WORKERS_PREFIX, Workload};

impl Balancer for Hosted {
    fn entry(&self) -> Entry {
        Entry::NodePort
    }

    fn ports(&self, _: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        let api = api.unwrap_or(API_PORT);
        Ports { api, endpoint: endpoint.or(self.node_port).unwrap_or(api) }
    }

    fn addressing(&self, _: &Cluster, host: &Host) -> Addressing {
        let is_backend =
            host.is_control_plane() || (host.roles.has(Role::Worker) && self.worker_ports().next().is_some());
        if is_backend { Addressing::FromNetworkData } else { Addressing::Nothing }
    }

    fn node_ports(&self, cluster: &Cluster) -> Vec<(PortRange, String)> {
        let one = |port| PortRange { first: port, last: port };
        let api = (one(self.node_port.unwrap_or(cluster.endpoint.port)), "nodePort".into());
        let of_workers = self.worker_ports.iter().flatten().map(|range| (*range, "workerPorts".into()));
        let of_listeners = self.listeners().iter().enumerate();
        let of_listeners = of_listeners.filter_map(|(at, it)| Some((one(it.port?), format!("listeners[{at}].port"))));
        let ports = [api].into_iter().chain(of_workers).chain(of_listeners);
        ports.map(|(ports, field): (_, String)| (ports, format!("cluster.balancer.{field}"))).collect()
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
        let mut wanted =
            self.deploy(job, "api", API_PREFIX, &[api], &[self.node_port.unwrap_or(cluster.endpoint.port)]);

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
}

/// Whether the templates can put the config in a Secret. The user's own may always write a ConfigMap.
fn can_use_secret(job: &mut Job, mut context: Json) -> bool {
    context["configKind"] = "Secret".into();
    job.text("hosted-config.yaml", context.clone()).contains("kind: Secret")
        && job.text("hosted-workload.yaml", context).contains("secretName")
}

fn management_step(id: &str, action: Action, why: &str) -> Step {
    Step::new(id, Phase::Prepare, &HostSet::default(), action, why).target(Target::ManagementCluster)
}

impl Hosted {
    /// Renders and applies one haproxy, and gives its objects.
    fn deploy(&self, job: &mut Job, part: &str, prefix: &str, routes: &[Route], node_ports: &[Port]) -> Vec<ObjectRef> {
        let (cluster, tuning) = (job.cluster, self.haproxy(job.cluster));
        let name = format!("{prefix}{}", cluster.name);
        let is_free = |port: &Port| routes.iter().all(|route| route.port != *port) && self.metrics_port != Some(*port);
        let health_port = (HEALTH_PORT.0..).map(Bounded).find(is_free).unwrap_or(HEALTH_PORT);
        let Config { text: config, listeners, .. } = config::render(job, &tuning, Site::Hosted, routes, health_port);
        let exposed = listeners.into_iter().zip(node_ports);
        job.installed.listeners.extend(exposed.map(|(inner, &port)| Listener::new(port, Vec::new(), inner.servers)));
        let workload = self.workload();
        let port = |(route, node_port): (&Route, &Port)| {
            // A listener's own name may be too long for a container's port.
            let name = if part == "api" { route.name.clone() } else { format!("port-{}", route.port) };
            json!({"name": name, "port": route.port, "nodePort": node_port})
        };
        let has_password = job.has_password(&config);
        let mut context = json!({
            "name": name,
            "namespace": self.namespace(),
            "component": part,
            "checksum": sha256(&config),
            "config": config,
            "configKind": "ConfigMap",
            "image": tuning.image_in(cluster),
            "replicas": self.replicas(),
            "workload": workload,
            "nodeSelector": self.node_selector(),
            "resources": self.resources(),
            "healthPort": health_port,
            "metricsPort": self.metrics_port,
            "dualStack": cluster.has_ipv6(),
            "ports": routes.iter().zip(node_ports).map(port).collect::<Vec<_>>(),
        });
        let config_kind = if has_password && can_use_secret(job, context.clone()) { "Secret" } else { "ConfigMap" };
        context["configKind"] = config_kind.into();
        let kinds = [
            ("config", config_kind),
            ("workload", workload.word()),
            ("budget", "PodDisruptionBudget"),
            ("service", "Service"),
        ];
        let mut objects = Vec::new();
        for (piece, kind) in
            kinds.into_iter().filter(|(piece, _)| *piece != "budget" || workload == Workload::Deployment)
        {
            let manifest = job.text(&format!("hosted-{piece}.yaml"), context.clone());
            let is_secret = (piece == "config" && has_password) || job.has_password(&manifest);
            let purpose = if piece == "workload" { Purpose::Workload } else { Purpose::Objects };
            let artifact = Artifact::new(format!("{part}-{piece}"), purpose, manifest).secret_if(is_secret);
            let why = format!("The {kind} of the haproxy for the tenant's {part}.");
            job.plan.add(management_step(
                &format!("apply-{}", artifact.id),
                Action::Apply { artifact: artifact.id.clone() },
                &why,
            ));
            let owned = OwnedObject::new(Target::ManagementCluster, self.object(kind, &name));
            objects.push(owned.object.clone());
            job.installed.objects.push(OwnedObject { sha256: Some(artifact.sha256.clone()), ..owned });
            job.keep(artifact);
        }
        objects
    }

    fn object(&self, kind: &str, name: &str) -> ObjectRef {
        let api_version = match kind {
            "DaemonSet" | "Deployment" => "apps/v1",
            "PodDisruptionBudget" => "policy/v1",
            _ => "v1",
        };
        ObjectRef::new(api_version, kind, Some(self.namespace()), name)
    }

    fn is_given_password(&self, cluster: &Cluster) -> bool {
        let templates = || cluster.document.templates.iter().flatten().map(|(_, text)| text.0);
        let labels =
            templates().take(1).flat_map(|_| &cluster.hosts).flat_map(|host| host.stated.labels.iter().flatten());
        let of_listeners = self.listeners().iter().filter_map(|it| it.health_check.as_ref()?.path.as_ref());
        let paths = self.haproxy(cluster).path.into_iter().chain(of_listeners).map(|path| &**path);
        templates().chain(labels.map(|(_, text)| &**text)).chain(paths).any(passwords::any_in)
    }

    fn possible_objects(&self, cluster: &Cluster) -> Vec<ObjectRef> {
        let kinds = ["Service", "PodDisruptionBudget", "DaemonSet", "Deployment", "ConfigMap"];
        // An executor that never meets a password needs no right to Secrets.
        let kinds = kinds.into_iter().chain(self.is_given_password(cluster).then_some("Secret"));
        let objects = |prefix| kinds.clone().map(move |kind| self.object(kind, &format!("{prefix}{}", cluster.name)));
        [API_PREFIX, WORKERS_PREFIX].into_iter().flat_map(objects).collect()
    }
}
