//! kube-vip on k3s and RKE2, whose first server applies it from a folder.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde_json::{Value as Json, json};

use super::environment::{self, Environment, Setting};
use super::{Announcement, KubeVip};
use crate::artifact::Artifact;
use crate::balancers::{Job, group_hosts, vip_is_free};
use crate::model::{Cluster, Host, names_of};
use crate::plan::teardown::{Extent, Thing, Trace};
use crate::plan::{Action, ObjectRef, Phase, Step, Target};
use crate::values::{HostSet, Mode};

/// Keeps the DaemonSet off a node, without a change that would restart it on the others.
const EXCLUDED_LABEL: &str = "fairlead.dev/no-kube-vip";
const RBAC_FILE: &str = "kube-vip-rbac.yaml";
const DAEMON_SET_FILE: &str = "kube-vip.yaml";

pub fn install(settings: &KubeVip, job: &mut Job, vip: IpAddr) {
    let cluster = job.cluster;
    let first = names_of(cluster.first_server());
    let rbac = job.text("kube-vip-rbac.yaml", json!({}));
    let rbac = Artifact::file("kube-vip-rbac", &first, path(cluster, RBAC_FILE), rbac);

    let groups = daemon_sets(settings, cluster, vip);
    let describe = |(name, hosts, environment): &(String, HostSet, Environment)| {
        // kubelet lower-cases a node's name.
        let nodes = (groups.len() > 1).then(|| hosts.iter().map(|host| host.to_lowercase()).collect::<Vec<_>>());
        json!({"name": name, "nodes": nodes, "env": environment::context(environment)})
    };
    let context = json!({"image": settings.image(cluster), "excludedLabel": EXCLUDED_LABEL, "daemonSets": groups.iter().map(describe).collect::<Json>()});
    let manifest = job.text("kube-vip-daemonset.yaml", context);
    let manifest = Artifact::file("kube-vip-daemonset", &first, path(cluster, DAEMON_SET_FILE), manifest);
    let manifest = manifest.secret_if(settings.has_secrets());

    let mut steps = Vec::new();
    if settings.mode() == Announcement::Arp {
        steps.push(Step { hosts: first.clone(), ..vip_is_free(cluster, vip, &path(cluster, DAEMON_SET_FILE)) });
    }
    let make_dir = Action::MakeDir { path: cluster.distribution.auto_apply_dir(), mode: Mode(0o700) };
    steps.extend([
        Step::new("make-manifests-dir", Phase::Joined, &first, make_dir, "The server applies what it finds here."),
        Step::write(Phase::Joined, &rbac, "Lets kube-vip hold its lease."),
        Step::write(Phase::Joined, &manifest, "Runs kube-vip on every server."),
    ]);
    let founder = names_of(cluster.init_host());
    steps.iter().for_each(|step| job.plan.add(step.before_joining(cluster, &founder)));
    steps.into_iter().for_each(|step| job.plan.add(step));
    for host in cluster.placement() {
        let (id, why) = (format!("admit-kube-vip-{}", host.name), "The host may have been draining before.");
        let step = Step::new(id, Phase::Joined, &HostSet::one(host.name), exclusion(cluster, host.name, false), why);
        job.plan.add(step.target(Target::Cluster));
    }
    job.keep(rbac);
    job.keep(manifest);
}

/// One DaemonSet for each set of servers that need the same variables.
fn daemon_sets(settings: &KubeVip, cluster: &Cluster, vip: IpAddr) -> Vec<(String, HostSet, Environment)> {
    let environment = |host: &Host| {
        let mut environment = environment::of_host(settings, cluster, vip, host);
        let is_node_address = host.stated.bgp_router_id.is_none() && host.ip().is_some_and(|ip| ip.is_ipv4());
        if is_node_address && settings.variable("bgp_routerid").is_none() {
            let router_id = environment.iter_mut().filter(|(name, _)| name == "bgp_routerid");
            router_id.for_each(|(_, setting)| *setting = Setting::PodField("status.hostIP"));
        }
        environment
    };
    // Numbered, because a host's name may be too long for a label. The first keeps its name as others come and go.
    let name = |at: usize| if at == 0 { "kube-vip".into() } else { format!("kube-vip-{}", at + 1) };
    let groups = group_hosts(cluster.control_planes(), environment).into_iter().enumerate();
    groups.map(|(at, (_, hosts, environment))| (name(at), hosts, environment)).collect()
}

fn path(cluster: &Cluster, file: &str) -> String {
    format!("{}/{file}", cluster.distribution.auto_apply_dir())
}

fn exclusion(cluster: &Cluster, node: &str, is_excluded: bool) -> Action {
    Action::Label {
        objects: vec![ObjectRef::new("v1", "Node", None, &node.to_lowercase())],
        labels: BTreeMap::from([(EXCLUDED_LABEL.into(), is_excluded.then(|| "true".into()))]),
        kubeconfig: Some(cluster.distribution.admin_kubeconfig()),
    }
}

pub fn footprint(settings: &KubeVip, cluster: &Cluster, hosts: &HostSet, extent: Extent) -> Vec<Trace> {
    let mut traces =
        Vec::from([DAEMON_SET_FILE, RBAC_FILE].map(|file| Trace::new(hosts, Thing::File(path(cluster, file)))));
    if extent == Extent::SomeHosts {
        traces.extend(hosts.iter().map(|host| {
            let (id, why) = (format!("exclude-kube-vip-{host}"), "Takes the DaemonSet's pod off this node alone.");
            Trace::undone_by(&id, Target::Cluster, &HostSet::one(host), exclusion(cluster, host, true), why)
        }));
    } else if let Some(vip) = cluster.vip() {
        const RBAC: &str = "rbac.authorization.k8s.io/v1";
        let names = daemon_sets(settings, cluster, vip).into_iter().map(|(name, ..)| name);
        // The last name is KubeKey's.
        let daemon_sets = names
            .chain(["kube-vip-ds".into()])
            .map(|name| ObjectRef::new("apps/v1", "DaemonSet", Some("kube-system"), &name));
        let objects = daemon_sets.chain([
            ObjectRef::new(RBAC, "ClusterRoleBinding", None, "system:kube-vip-binding"),
            ObjectRef::new(RBAC, "ClusterRole", None, "system:kube-vip-role"),
            ObjectRef::new("v1", "ServiceAccount", Some("kube-system"), "kube-vip"),
        ]);
        let action =
            Action::Delete { objects: objects.collect(), kubeconfig: Some(cluster.distribution.admin_kubeconfig()) };
        // Every server can do it, so it does not matter which of them goes first.
        traces.push(Trace::undone_by(
            "delete-kube-vip",
            Target::Cluster,
            hosts,
            action,
            "Removing the files does not delete their objects.",
        ));
    }
    traces.push(Trace::new(hosts, Thing::Container("kube-vip".into())));
    traces
}
