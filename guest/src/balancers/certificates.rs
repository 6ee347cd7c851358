//! The piece of configuration that puts the endpoint into the API servers' certificates.

use serde_json::json;

use super::{Entry, Job};
use crate::model::{Cluster, names_of};
use crate::plan::{Phase, Step};
use crate::values::socket;

fn path(cluster: &Cluster) -> String {
    if cluster.is_kubeadm() {
        return "/etc/fairlead/kubeadm.yaml".into();
    }
    format!("{}.d/50-fairlead.yaml", cluster.distribution.config_file())
}

pub fn install(job: &mut Job) {
    let cluster = job.cluster;
    let Some(endpoint) = join_endpoint(cluster) else { return };
    let names = cluster.cert_names();
    let (id, content) = if cluster.is_kubeadm() {
        let context =
            json!({"apiVersion": kubeadm_api_version(cluster), "controlPlaneEndpoint": endpoint, "certSANs": names});
        ("kubeadm-config", job.text("kubeadm.yaml", context))
    } else {
        ("tls-san-config", job.text("tls-san.yaml", json!({"certSANs": names})))
    };
    let servers = names_of(cluster.control_planes());
    let artifact = job.file(id, &servers, path(cluster), content);
    // With the other balancers, fairlead does not work on the hosts: whoever installs them takes this file.
    if cluster.balancer.entry().is_on_hosts() {
        let write = Step::write(Phase::Joined, &artifact, "The names that the API server's certificate needs.");
        job.plan.add(write.before_joining(cluster, &servers));
        job.plan.add(write);
    }
    job.keep(artifact);
}

/// A node has no local proxy until it has joined, so without a domain it must join through one server.
fn join_endpoint(cluster: &Cluster) -> Option<String> {
    match cluster.endpoint.domain {
        Some(domain) => Some(socket(domain, cluster.endpoint.port)),
        None if cluster.balancer.entry() == Entry::LocalProxy => {
            Some(socket(cluster.first_server()?.ip()?, cluster.api_port))
        }
        None => Some(socket(cluster.dialled_host()?, cluster.endpoint.port)),
    }
}

fn kubeadm_api_version(cluster: &Cluster) -> &'static str {
    match cluster.version() {
        Some(version) if !version.is_at_least(1, 22) => "kubeadm.k8s.io/v1beta2",
        Some(version) if !version.is_at_least(1, 31) => "kubeadm.k8s.io/v1beta3",
        _ => "kubeadm.k8s.io/v1beta4",
    }
}
