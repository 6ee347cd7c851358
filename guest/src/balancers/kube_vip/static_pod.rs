//! kube-vip on kubeadm.

use serde_json::json;

use super::environment::{self, Environment};
use super::settings::{Announcement, KubeVip};
use crate::balancers::footprint::{Footprint, rivals};
use crate::balancers::vip::{interfaces_exist, vips_are_free};
use crate::job::{Job, group_hosts};
use crate::model::{Cluster, names_of};
use crate::observe::kube_vip::NAME;
use crate::plan::VIP_GROUP;
use crate::state::installed::Runner;
use crate::state::{Action, Artifact, Condition, Container, Fact, Phase, Purpose, Step, When};
use crate::values::HostSet;

const HOSTS_FILE: &str = "/etc/fairlead/kube-vip/hosts";
/// kube-vip exits at once on a setting that it cannot use.
const SETTLING_SECONDS: u32 = 5;

pub fn install(settings: &KubeVip, job: &mut Job) {
    let cluster = job.cluster;
    let (holders, first) = (names_of(cluster.placement()), names_of(cluster.init_host()));
    let mut steps = Vec::new();
    if settings.mode() == Announcement::Arp {
        steps.extend(interfaces_exist(cluster));
        steps.extend(vips_are_free(cluster, &manifest_path(cluster)));
    }
    if needs_hosts_file(cluster) {
        let hosts = Artifact::file(
            "kube-vip-hosts",
            Purpose::Support,
            &holders,
            HOSTS_FILE,
            "127.0.0.1 localhost kubernetes\n".into(),
        );
        steps.push(Step::write(Phase::Joined, &hosts, "Early kubelets of 1.29 ignore a static pod's host aliases."));
        job.own(hosts);
    }
    steps.iter().for_each(|step| job.plan.add(step.before_joining(cluster, &first)));

    let (mut pods, mut written) = (Vec::new(), Vec::new());
    for (suffix, hosts, environment) in
        group_hosts(cluster.placement(), |host| environment::of_host(settings, cluster, host))
    {
        let (pod, container) =
            manifest(settings, job, format!("kube-vip-pod{suffix}"), &hosts, &environment, "admin.conf");
        let write = Step::write(Phase::Joined, &pod, "`kubeadm join` makes the kubeconfig that this pod needs.");
        if hosts.overlaps(&first) {
            bootstrap(settings, job, &first, &environment, &pod);
        }
        let id = [write.id.clone()];
        pods.push(write);
        if container.manifest_id.is_some() {
            let stays_up = Action::Wait(Condition::ContainerRunning { container, seconds: SETTLING_SECONDS });
            let why = "Another host may answer at the VIP, so only this shows that the new pod works.";
            let wait = Step::new(format!("wait-for-kube-vip-pod{suffix}"), Phase::Joined, &hosts, stays_up, why);
            pods.push(wait.if_changed(&id).or_restore(&id));
        }
        written.extend(id);
        let runner = Runner::StaticPod {
            manifest: manifest_path(cluster),
            container: NAME.into(),
            image: settings.image(cluster),
        };
        job.installed.add(&hosts, Fact::Program(environment::program(settings, &environment, runner)));
        job.own(pod);
    }

    let step = |id, action, why| Step::new(id, Phase::Joined, &holders, action, why);
    let paths = rivals(cluster, NAME).into_iter().map(|(manifest, _)| manifest).collect();
    steps.push(step(
        "check-kube-vip-rivals",
        Action::CheckNoRival { paths },
        "kubelet would run only one of the two pods.",
    ));
    let pull = Action::PullImage { image: settings.image(cluster) };
    steps.push(step("pull-kube-vip-image", pull, "With the image at hand, replacing the pod takes seconds."));
    steps.extend(pods);
    if let Some(test) = job.test_of_balancer() {
        let verify = step("verify-vip", test, "The API must answer at the VIP, or the old pod comes back.");
        steps.push(verify.if_changed(&written).or_restore(&written));
    }
    let start = job.plan.steps.len();
    steps.into_iter().for_each(|step| job.plan.add(step));
    job.plan.roll_since(start, VIP_GROUP);
}

/// `kubeadm init` dials the VIP, so its host needs the pod first.
fn bootstrap(settings: &KubeVip, job: &mut Job, first: &HostSet, environment: &Environment, final_pod: &Artifact) {
    let cluster = job.cluster;
    if cluster.version().is_some_and(|version| !version.is_at_least(1, 29)) {
        let write = Step::write(Phase::Joined, final_pod, "`kubeadm init` needs the VIP.");
        return job.plan.add(write.before_joining(cluster, first));
    }
    let (pod, _) = manifest(settings, job, "kube-vip-bootstrap-pod".into(), first, environment, "super-admin.conf");
    let why = "`kubeadm init` needs the VIP, and admin.conf has no rights until init has used it.";
    job.plan.add(Step::write(Phase::Prepare, &pod, why).when(When::not_joined(cluster.distribution)));
    job.keep(Artifact { purpose: Purpose::BootstrapPod, ..pod });
}

fn manifest(
    settings: &KubeVip,
    job: &mut Job,
    id: String,
    hosts: &HostSet,
    environment: &Environment,
    kubeconfig: &str,
) -> (Artifact, Container) {
    let cluster = job.cluster;
    let context = json!({
        "image": settings.image(cluster),
        "args": settings.arguments(),
        "privileged": settings.masquerades(),
        "env": environment::context(environment),
        "kubeconfig": format!("/etc/kubernetes/{kubeconfig}"),
        "hostsFile": needs_hosts_file(cluster).then_some(HOSTS_FILE),
    });
    let (text, container) = job.static_pod(NAME, context);
    (
        job.file(id, Purpose::StaticPod, hosts, manifest_path(cluster), text)
            .with_container(NAME)
            .secret_if(settings.has_secrets()),
        container,
    )
}

fn manifest_path(cluster: &Cluster) -> String {
    format!("{}/kube-vip.yaml", cluster.static_pod_dir())
}

fn needs_hosts_file(cluster: &Cluster) -> bool {
    cluster.version().is_some_and(|version| version.is_at_least(1, 29) && !version.is_at_least(1, 30))
}

pub fn footprint(footprint: &mut Footprint) {
    footprint.static_pod(NAME, true);
    if needs_hosts_file(footprint.cluster) {
        footprint.file(HOSTS_FILE, Purpose::Support);
    }
}
