//! The piece of configuration that puts the endpoint into the API servers' certificates.

use std::net::Ipv4Addr;

use serde_json::json;

use crate::job::{Job, group_hosts};
use crate::model::{Cluster, Host, names_of};
use crate::plan::{CERTIFICATES_GROUP, Plan};
use crate::state::installed::OwnedFile;
use crate::state::{Action, Condition, Fact, Phase, Purpose, Served, Statement, Step};
use crate::values::{HostSet, socket, url};

pub fn footprint(cluster: &Cluster, hosts: &HostSet, installed: &mut Statement) {
    let servers = hosts.filter(|name| cluster.host(name).is_some_and(Host::is_control_plane));
    if cluster.is_on_hosts() {
        let file = OwnedFile::of_any_version(cluster.distribution.certificate_names_file(), Purpose::CertificateNames);
        installed.add(&servers, Fact::File(file));
    }
}

pub fn install(job: &mut Job) {
    let cluster = job.cluster;
    let Some(endpoint) = cluster.control_plane_endpoint() else { return };
    let names = cluster.cert_names();
    let (id, content) = if cluster.is_kubeadm() {
        let context =
            json!({"apiVersion": kubeadm_api_version(cluster), "controlPlaneEndpoint": endpoint, "certSANs": names});
        ("kubeadm-config", job.text("kubeadm.yaml", context))
    } else {
        ("tls-san-config", job.text("tls-san.yaml", json!({"certSANs": names})))
    };
    let servers = names_of(cluster.control_planes());
    let artifact =
        job.file(id, Purpose::CertificateNames, &servers, cluster.distribution.certificate_names_file(), content);
    // With the other balancers, fairlead does not work on the hosts: whoever installs them takes this file.
    if cluster.is_on_hosts() {
        let write = Step::write(Phase::Joined, &artifact, "The names that the API server's certificate needs.");
        job.plan.add(write.before_joining(cluster, &servers));
        let (start, written) = (job.plan.steps.len(), [write.id.clone()]);
        job.plan.add(write);
        if !cluster.is_kubeadm() {
            restart_servers(&mut job.plan, cluster, &written);
            job.plan.roll_since(start, CERTIFICATES_GROUP);
        }
        job.own(artifact);
    } else {
        job.keep(artifact);
    }
}

/// k3s and RKE2 read the names only when they start.
fn restart_servers(plan: &mut Plan, cluster: &Cluster, written: &[String]) {
    let (names, kubeconfig) = (cluster.required_cert_names(), cluster.distribution.kubelet_kubeconfig.to_owned());
    for (suffix, hosts, bound) in group_hosts(cluster.control_planes(), Host::bind_address) {
        let own_server = socket(bound.unwrap_or(Ipv4Addr::LOCALHOST.into()), cluster.api_port);
        let mut add = |id: &str, action, why| {
            let step = Step::new(format!("{id}{suffix}"), Phase::Joined, &hosts, action, why);
            plan.add(step.if_changed(written).or_restore(written));
        };
        let served = Served { names: names.clone(), connect_to: own_server.clone(), kubeconfig: kubeconfig.clone() };
        let restart = Action::RestartService {
            service: cluster.distribution.server_service.into(),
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

fn kubeadm_api_version(cluster: &Cluster) -> &'static str {
    match cluster.version() {
        Some(version) if !version.is_at_least(1, 22) => "kubeadm.k8s.io/v1beta2",
        Some(version) if !version.is_at_least(1, 31) => "kubeadm.k8s.io/v1beta3",
        _ => "kubeadm.k8s.io/v1beta4",
    }
}
