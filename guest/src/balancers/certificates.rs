//! The piece of configuration that puts the endpoint into the API servers' certificates.

use std::net::Ipv4Addr;

use serde_json::json;

use super::{Entry, Job, group_hosts};
use crate::model::{Cluster, Host, names_of};
use crate::plan::teardown::{Thing, Trace};
use crate::plan::{Action, Condition, Phase, Plan, Served, Step};
use crate::values::{HostSet, socket, url};

fn path(cluster: &Cluster) -> String {
    if cluster.is_kubeadm() {
        return "/etc/fairlead/kubeadm.yaml".into();
    }
    // It must sort last: a later file's `tls-san`, such as that of Rancher's 50-rancher.yaml, replaces the list.
    format!("{}.d/zz-fairlead.yaml", cluster.distribution.config_file())
}

/// kubeadm's file has done its work. k3s and RKE2 read theirs at each start, and clients may still dial its names.
pub fn footprint(cluster: &Cluster, hosts: &HostSet) -> Option<Trace> {
    let servers = hosts.filter(|name| cluster.host(name).is_some_and(Host::is_control_plane));
    (cluster.is_kubeadm() && cluster.balancer.entry().is_on_hosts())
        .then(|| Trace::new(&servers, Thing::File(path(cluster))))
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
        let (start, written) = (job.plan.steps.len(), [write.id.clone()]);
        job.plan.add(write);
        if !cluster.is_kubeadm() {
            restart_servers(&mut job.plan, cluster, &written);
            job.plan.roll_since(start, "certificates");
        }
    }
    job.keep(artifact);
}

/// k3s and RKE2 read the names only when they start.
fn restart_servers(plan: &mut Plan, cluster: &Cluster, written: &[String]) {
    let (names, kubeconfig) = (cluster.required_cert_names(), cluster.distribution.kubelet_kubeconfig());
    for (suffix, hosts, bound) in group_hosts(cluster.control_planes(), Host::bind_address) {
        let own_server = socket(bound.unwrap_or(Ipv4Addr::LOCALHOST.into()), cluster.api_port);
        let mut add = |id: &str, action, why| {
            let step = Step::new(format!("{id}{suffix}"), Phase::Joined, &hosts, action, why);
            plan.add(step.if_changed(written).or_restore(written));
        };
        let served = Served { names: names.clone(), connect_to: own_server.clone(), kubeconfig: kubeconfig.clone() };
        let restart = Action::RestartService {
            service: cluster.distribution.service(true).into(),
            alternatives: Vec::new(),
            reload: false,
            unless_serving: Some(served),
        };
        add("restart-server", restart, "It reads its certificate's names only when it starts.");
        for (number, name) in (1..).zip(&names) {
            let answers = Action::Wait(Condition::Api {
                url: format!("{}/readyz", url(name, cluster.api_port)),
                connect_to: Some(own_server.clone()),
                kubeconfig: kubeconfig.clone(),
            });
            add(&format!("verify-name-{number}"), answers, "This server must be back before the next one restarts.");
        }
    }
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
