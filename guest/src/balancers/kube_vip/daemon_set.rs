//! kube-vip on k3s and RKE2, whose first server applies it from a folder.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::environment::{self, Environment, Setting};
use super::settings::{Announcement, KubeVip};
use crate::balancers::footprint::Footprint;
use crate::balancers::vip::vips_are_free;
use crate::document::Agent;
use crate::job::{Job, group_hosts};
use crate::model::{Cluster, Host, names_of};
use crate::observe::kube_vip::NAME;
use crate::order::IntoOrdered;
use crate::state::installed::{Program, Runner};
use crate::state::{
    Action, Artifact, Condition, EXCLUDED_LABEL, Fact, MANAGED_BY, ObjectRef, Phase, Purpose, RENDERED_BY, Step, Target,
};
use crate::values::{HostSet, Mode};
use crate::yaml_text;

const RBAC_FILE: &str = "kube-vip-rbac.yaml";
const SECRET_FILE: &str = "kube-vip-secret.yaml";
const NAME_OF_SECRET: &str = "fairlead-kube-vip";
const NAME_IN_KUBEKEY: &str = "kube-vip-ds";
const DAEMON_SET_FILE: &str = "kube-vip.yaml";

pub fn install(settings: &KubeVip, job: &mut Job, agent: &Agent) {
    let cluster = job.cluster;
    let first = names_of(cluster.first_server());
    let rbac = job.text("kube-vip-rbac.yaml", json!({}));
    let rbac = job.file("kube-vip-rbac", Purpose::Objects, &first, path(agent, RBAC_FILE), rbac);

    let groups = daemon_sets(settings, cluster);
    let passwords = passwords(settings, &groups);
    let secret = (!passwords.is_empty()).then(|| {
        let metadata = json!({"name": NAME_OF_SECRET, "namespace": "kube-system", "labels": {MANAGED_BY: "fairlead"}});
        let object = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": passwords});
        let text = format!("{RENDERED_BY}\n{}", yaml_text::document(&object));
        Artifact::file("kube-vip-secret", Purpose::Objects, &first, path(agent, SECRET_FILE), text).secret_if(true)
    });
    let describe = |(name, hosts, environment): &(String, HostSet, Environment)| {
        // kubelet lower-cases a node's name.
        let nodes = (groups.len() > 1).then(|| hosts.iter().map(|host| host.to_lowercase()).collect::<Vec<_>>());
        let mut variables = environment::context(environment);
        for (variable, (name, _)) in variables.as_array_mut().into_iter().flatten().zip(environment) {
            variable["secret"] = passwords.contains_key(&**name).then_some(NAME_OF_SECRET).into();
        }
        json!({"name": name, "nodes": nodes, "env": variables})
    };
    let context = json!({
        "image": settings.image(cluster),
        "args": settings.arguments(),
        "privileged": settings.masquerades(),
        "excludedLabel": EXCLUDED_LABEL,
        // Only six digits, so that the passwords cannot be guessed from it.
        "secretChecksum": secret.as_ref().map(|secret| &secret.sha256[..6]),
        "daemonSets": groups.iter().map(describe).collect::<Json>(),
    });
    let (text, manifest_id) = job.labelled("kube-vip-daemonset.yaml", context);
    // A template of the user's may write each variable's value, where the built-in one refers to the Secret.
    let has_values = secret.is_some() && !text.contains("secretKeyRef");
    let manifest = job
        .file("kube-vip-daemonset", Purpose::Workload, &first, path(agent, DAEMON_SET_FILE), text)
        .secret_if(has_values);

    let mut steps = Vec::new();
    if settings.mode() == Announcement::Arp {
        // It goes on the first server, since its file starts kube-vip on all.
        let are_free = vips_are_free(cluster, &path(agent, DAEMON_SET_FILE));
        steps.extend(are_free.into_iter().map(|step| Step { hosts: first.clone(), ..step }));
    }
    let make_dir = Action::MakeDir { path: agent.auto_apply_dir.into(), mode: Mode(0o700) };
    steps.extend([
        Step::new("make-manifests-dir", Phase::Joined, &first, make_dir, "The server applies what it finds here."),
        Step::write(Phase::Joined, &rbac, "Lets kube-vip hold its lease."),
    ]);
    steps.extend(secret.iter().map(|secret| Step::write(Phase::Joined, secret, "Holds kube-vip's passwords.")));
    steps.push(Step::write(Phase::Joined, &manifest, "Runs kube-vip on every server."));
    let init_host = names_of(cluster.init_host());
    steps.iter().for_each(|step| job.plan.add(step.before_joining(cluster, &init_host)));
    let are_free = Action::CheckObjectsFree {
        objects: objects(settings, cluster),
        claimed_file: path(agent, DAEMON_SET_FILE),
        kubeconfig: cluster.distribution.admin_kubeconfig.to_owned(),
    };
    let why = "The server would overwrite somebody else's objects of these names.";
    job.plan.add(Step::new("check-objects-are-free", Phase::Joined, &first, are_free, why));
    let written = steps.iter().filter(|step| step.action.whole_file().is_some()).map(|step| step.id.clone());
    let written: Vec<_> = written.collect();
    steps.into_iter().for_each(|step| job.plan.add(step));
    if let Some(manifest_id) = manifest_id {
        let daemon_sets = groups.iter().map(|(name, ..)| name.clone()).collect();
        let kubeconfig = cluster.distribution.admin_kubeconfig.to_owned();
        let rolled_out = Action::Wait(Condition::Rollout { daemon_sets, manifest_id, kubeconfig });
        let why = "An old pod may answer at the VIP, so only this shows that the new ones work.";
        let wait = Step::new("wait-for-kube-vip-pods", Phase::Joined, &first, rolled_out, why);
        job.plan.add(wait.if_changed(&written).or_restore(&written));
    }
    for host in cluster.placement() {
        let (id, why) = (format!("admit-kube-vip-{}", host.name), "The host may have been draining before.");
        let step = Step::new(
            id,
            Phase::Joined,
            &HostSet::one(host.name),
            Action::exclusion(cluster.distribution, host.name, false),
            why,
        );
        job.plan.add(step.target(Target::Cluster));
    }
    let placed = names_of(cluster.placement());
    for (name, hosts, environment) in &groups {
        let runner = Runner::DaemonSet { daemon_set: name.clone(), image: settings.image(cluster) };
        job.installed
            .add(&hosts.intersection(&placed), Fact::Program(environment::program(settings, environment, runner)));
    }
    job.installed.own(Target::Cluster, objects(settings, cluster));
    [rbac].into_iter().chain(secret).chain([manifest]).for_each(|file| job.own(file));
}

/// The variables that hold passwords, with their values. Those are the same on every host.
fn passwords<'e>(settings: &KubeVip, groups: &'e [(String, HostSet, Environment)]) -> BTreeMap<&'e str, &'e str> {
    let variables = groups.iter().take(1).flat_map(|(.., environment)| environment);
    let secret = |(name, setting): &'e (String, Setting)| match setting {
        Setting::Text(value) if settings.is_secret(name) => Some((&**name, &**value)),
        _ => None,
    };
    variables.filter_map(secret).into_map()
}

fn objects(settings: &KubeVip, cluster: &Cluster) -> Vec<ObjectRef> {
    const RBAC: &str = "rbac.authorization.k8s.io/v1";
    let in_namespace = |version, kind, name: &str| ObjectRef::new(version, kind, Some("kube-system"), name);
    let daemon_sets = daemon_sets(settings, cluster).into_iter();
    let account = [
        ObjectRef::new(RBAC, "ClusterRoleBinding", None, "system:kube-vip-binding"),
        ObjectRef::new(RBAC, "ClusterRole", None, "system:kube-vip-role"),
        in_namespace("v1", "ServiceAccount", "kube-vip"),
    ];
    let secret = settings.has_secrets().then(|| in_namespace("v1", "Secret", NAME_OF_SECRET));
    daemon_sets.map(|(name, ..)| in_namespace("apps/v1", "DaemonSet", &name)).chain(account).chain(secret).collect()
}

/// One DaemonSet for each set of servers that need the same variables.
fn daemon_sets(settings: &KubeVip, cluster: &Cluster) -> Vec<(String, HostSet, Environment)> {
    let environment = |host: &Host| {
        let mut environment = environment::of_host(settings, cluster, host);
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

fn path(agent: &Agent, file: &str) -> String {
    format!("{}/{file}", agent.auto_apply_dir)
}

pub fn footprint(settings: &KubeVip, agent: &Agent, footprint: &mut Footprint) {
    let cluster = footprint.cluster;
    footprint.program(Program::new(NAME, Runner::DaemonSet { daemon_set: NAME.into(), image: String::new() }), true);
    footprint.file(path(agent, DAEMON_SET_FILE), Purpose::Workload);
    for file in [RBAC_FILE].into_iter().chain(settings.has_secrets().then_some(SECRET_FILE)) {
        footprint.file(path(agent, file), Purpose::Objects);
    }
    let of_kubekey = ObjectRef::new("apps/v1", "DaemonSet", Some("kube-system"), NAME_IN_KUBEKEY);
    let own = cluster.vip().into_iter().flat_map(|_| objects(settings, cluster));
    footprint.installed.own(Target::Cluster, own.chain([of_kubekey]));
}
