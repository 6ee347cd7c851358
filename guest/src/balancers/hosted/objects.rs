//! The objects of one haproxy in the management cluster.

use serde_json::{Value as Json, json};

use super::settings::{API_PREFIX, Hosted, ServiceType, WORKERS_PREFIX, Workload};
use crate::balancers::proxy::config::{self, Config, Site};
use crate::balancers::proxy::route::Route;
use crate::findings::input::invalid_template;
use crate::job::Job;
use crate::model::{Balancer, Cluster, HEALTH_PORT};
use crate::secrets::passwords;
use crate::state::installed::{Listener, OwnedObject};
use crate::state::{Action, Artifact, ObjectRef, Phase, Purpose, Step, Target, sha256};
use crate::values::{Bounded, HostSet, Port};

/// Whether the templates can put the config in a Secret. The user's own may always write a ConfigMap.
fn can_use_secret(job: &mut Job, mut context: Json) -> bool {
    context["configKind"] = "Secret".into();
    job.text("hosted-config.yaml", context.clone()).contains("kind: Secret")
        && job.text("hosted-workload.yaml", context).contains("secretName")
}

pub fn management_step(id: &str, action: Action, why: &str) -> Step {
    Step::new(id, Phase::Prepare, &HostSet::default(), action, why).target(Target::ManagementCluster)
}

impl Hosted {
    /// Renders and applies one haproxy, and gives its objects. `dialled` has the port that clients use for each route.
    pub(super) fn deploy(
        &self,
        job: &mut Job,
        part: &str,
        prefix: &str,
        routes: &[Route],
        dialled: &[Port],
    ) -> Vec<ObjectRef> {
        let (cluster, tuning) = (job.cluster, self.haproxy(job.cluster));
        let name = format!("{prefix}{}", cluster.name);
        let is_free = |port: &Port| routes.iter().all(|route| route.port != *port) && self.metrics_port != Some(*port);
        let health_port = (HEALTH_PORT.0..).map(Bounded).find(is_free).unwrap_or(HEALTH_PORT);
        let Config { text: config, listeners, .. } = config::render(job, &tuning, Site::Hosted, routes, health_port);
        let exposed = listeners.into_iter().zip(dialled);
        job.installed.listeners.extend(exposed.map(|(inner, &port)| Listener::new(port, Vec::new(), inner.servers)));
        let workload = self.workload();
        let is_api = part == "api";
        let port = |(route, &dialled): (&Route, &Port)| {
            // A listener's own name may be too long for a container's port.
            let name = if is_api { route.name.clone() } else { format!("port-{}", route.port) };
            let (service_port, node_port) = match self.is_on_node_ports() {
                true => (route.port, Some(dialled)),
                false => (dialled, self.node_port.filter(|_| is_api)),
            };
            json!({"name": name, "port": route.port, "servicePort": service_port, "nodePort": node_port})
        };
        let (annotations, image) = (self.annotations.clone().unwrap_or_default(), tuning.image_in(cluster));
        let mut service_annotations = annotations.clone();
        service_annotations.extend(self.service_annotations.clone().filter(|_| is_api).unwrap_or_default());
        let has_password = job.has_password(&config);
        let mut context = json!({
            "name": name,
            "namespace": self.namespace(),
            "component": part,
            "checksum": sha256(&config),
            "config": config,
            "configKind": "ConfigMap",
            "image": image,
            "imagePullSecrets": self.image_pull_secrets.as_deref().unwrap_or_default(),
            "labels": self.labels.clone().unwrap_or_default(),
            "annotations": annotations,
            "tolerations": self.tolerations(),
            "serviceType": self.service_type(),
            "address": self.requested_address(cluster).filter(|_| is_api),
            "hasLowPort": routes.iter().any(|route| route.port.is_privileged()),
            "replicas": self.replicas(),
            "workload": workload,
            "nodeSelector": self.node_selector(),
            "resources": self.resources(),
            "healthPort": health_port,
            "metricsPort": self.metrics_port,
            "dualStack": cluster.has_ipv6(),
            "ports": routes.iter().zip(dialled).map(port).collect::<Vec<_>>(),
        });
        job.images.insert(image);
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
            let mut context = context.clone();
            if piece == "service" {
                context["annotations"] = json!(service_annotations);
            }
            let manifest = job.text(&format!("hosted-{piece}.yaml"), context);
            if piece == "service" {
                self.require_type(&manifest, job);
            }
            let is_secret = (piece == "config" && has_password)
                || job.has_password(&manifest)
                || self.annotation_texts().any(passwords::any_in);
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

    /// The endpoint's address, if the Service is to have it. MetalLB refuses a Service that also asks in an annotation.
    fn requested_address(&self, cluster: &Cluster) -> Option<String> {
        let address = cluster.endpoint.address?.to_string();
        let is_annotated = || self.annotation_texts().flat_map(|text| text.split(',')).any(|it| it.trim() == address);
        match self.service_type() {
            ServiceType::NodePort => None,
            ServiceType::LoadBalancer if is_annotated() => None,
            _ => Some(address),
        }
    }

    /// A template that replaces the whole Service may know nothing of the field.
    fn require_type(&self, service: &str, job: &mut Job) {
        if self.service_type.is_some_and(|wanted| !service.is_empty() && !service.contains(wanted.word())) {
            let message = "your templates leave `cluster.balancer.serviceType` out";
            let hint = "Extend the built-in `hosted-service.yaml`, or write `type: {{ serviceType }}` in your own.";
            job.findings.add(invalid_template::RULE.finding("templates", message, hint));
        }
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

    pub(super) fn possible_objects(&self, cluster: &Cluster) -> Vec<ObjectRef> {
        let kinds = ["Service", "PodDisruptionBudget", "DaemonSet", "Deployment", "ConfigMap"];
        // An executor that never meets a password needs no right to Secrets.
        let kinds = kinds.into_iter().chain(self.is_given_password(cluster).then_some("Secret"));
        let objects = |prefix| kinds.clone().map(move |kind| self.object(kind, &format!("{prefix}{}", cluster.name)));
        [API_PREFIX, WORKERS_PREFIX].into_iter().flat_map(objects).collect()
    }
}
