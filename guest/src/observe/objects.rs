//! Kubernetes objects: those that k3s or RKE2 applies from a folder, and a hosted balancer's.

use super::pod::{self, Pod};
use super::{haproxy, kube_vip};
use crate::state::installed::{Listener, OwnedObject, Runner, Server};
use crate::state::{Fact, MANAGED_BY, ObjectRef, Purpose, Statement, Target, sha256};
use crate::syntax::Node;
use crate::values::{HostSet, Port};

pub fn purpose(objects: &[Node]) -> Purpose {
    let runs_pods = objects.iter().any(|object| pod::spec(object).get("containers").is_list());
    if runs_pods { Purpose::Workload } else { Purpose::Objects }
}

fn reference(object: &Node) -> Option<ObjectRef> {
    let text = |keys| object.at(keys).str();
    Some(ObjectRef::new(text("apiVersion")?, text("kind")?, text("metadata.namespace"), text("metadata.name")?))
}

/// Gives the file's purpose, if it is a balancer's.
pub fn read_applied(path: &str, text: &str, servers: &HostSet, installed: &mut Statement) -> Option<Purpose> {
    let objects = pod::objects(text);
    let mut is_balancers = objects.iter().any(|object| {
        object.at("metadata.labels").get(MANAGED_BY).is("fairlead")
            || object.at("metadata.name").str().is_some_and(|name| name.contains(kube_vip::NAME))
    });
    for object in objects.iter().filter(|object| object.get("kind").is("DaemonSet")) {
        for pod in Pod::all_in(object, path).into_iter().filter(|pod| pod.program == kube_vip::NAME) {
            let daemon_set = object.at("metadata.name").str().unwrap_or_default().into();
            let program = kube_vip::of_pod(&pod, Runner::DaemonSet { daemon_set, image: pod.image.clone() });
            installed.add(&servers.filter(|host| may_run_on(pod::spec(object), host)), Fact::Program(program));
            is_balancers = true;
        }
    }
    is_balancers.then(|| {
        installed.own(Target::Cluster, objects.iter().filter_map(reference));
        purpose(&objects)
    })
}

/// Of a node's labels, only its name is known here.
fn may_run_on(spec: &Node, host: &str) -> bool {
    const HOSTNAME: &str = "kubernetes.io/hostname";
    let allows = |expression: &Node| {
        let is_listed = expression.get("values").items().iter().any(|name| name.is(host));
        let operator = expression.get("operator");
        !expression.get("key").is(HOSTNAME)
            || if operator.is("NotIn") { !is_listed } else { is_listed || !operator.is("In") }
    };
    let terms =
        spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").items();
    let selected = spec.get("nodeSelector").get(HOSTNAME);
    (selected.is_blank() || selected.is(host))
        && (terms.is_empty() || terms.iter().any(|term| term.get("matchExpressions").items().iter().all(allows)))
}

/// The objects of a management cluster. A Service's ports lead to the haproxy whose config has the Service's name.
pub fn read_managed<'t>(manifests: impl Iterator<Item = &'t str>, installed: &mut Statement) {
    let mut objects = Vec::new();
    for text in manifests {
        let found = pod::objects(text);
        let owned =
            |object| OwnedObject { sha256: Some(sha256(text)), ..OwnedObject::new(Target::ManagementCluster, object) };
        installed.objects.extend(found.iter().filter_map(reference).map(owned));
        objects.extend(found);
    }
    for service in objects.iter().filter(|object| object.get("kind").is("Service")) {
        let mut namesakes =
            objects.iter().filter(|other| other.at("metadata.name").str() == service.at("metadata.name").str());
        let config = namesakes.find_map(|other| other.first_of(&["data", "stringData"]).get("haproxy.cfg").raw());
        let inner = haproxy::listeners("haproxy.cfg", config.unwrap_or_default()).list;
        let dialled = if service.at("spec.type").is("NodePort") { "nodePort" } else { "port" };
        let listener = |port: &Node| {
            let target: Port = port.first_of(&["targetPort", "port"]).parsed()?;
            let servers =
                inner.iter().find(|listener| listener.covers(target)).map_or(&[][..], |listener| &listener.servers);
            let servers = servers.iter().map(|server| Server { port: server.port.or(Some(target)), ..server.clone() });
            Some(Listener::new(port.get(dialled).parsed()?, Vec::new(), servers.collect()))
        };
        installed.listeners.extend(service.at("spec.ports").items().iter().filter_map(listener));
    }
}
