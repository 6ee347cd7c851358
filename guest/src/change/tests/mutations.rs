//! The proof can fail: good plans are spoilt in the ways that plans have gone wrong, and it must name each fault.

use serde_json::{Value as Json, json};

use super::{diff, render};
use crate::change::proof::{Fault, Invariant, Subject, prove};
use crate::change::start::with_usual_clients;
use crate::order::Order;
use crate::state::installed::OwnedObject;
use crate::state::{Action, Artifact, Installed, ObjectRef, Phase, Run, RunKind, Step, Target, Task};
use crate::values::{HostSet, Scalar};

#[derive(Clone)]
struct Case {
    from: Installed,
    to: Installed,
    artifacts: Vec<Artifact>,
    steps: Vec<Step>,
    runs: Vec<Run>,
}

/// `hosts` has a word for each: its number, and `c` for a server, `w` for a worker and `b` for a balancer.
fn document(balancer: Json, endpoint: Json, hosts: &str) -> Json {
    let host = |word: &str| {
        let (number, letters) = word.split_at(1);
        let roles = [('c', "control-plane"), ('w', "worker"), ('b', "balancer")];
        let roles: Vec<_> =
            roles.iter().filter(|(letter, _)| letters.contains(*letter)).map(|(_, role)| role).collect();
        json!({"name": format!("h{number}"), "roles": roles, "address": format!("192.0.2.1{number}/24")})
    };
    json!({"cluster": {"interface": "eth0", "endpoint": endpoint, "balancer": balancer}, "hosts": hosts.split(' ').map(host).collect::<Json>()})
}

const USUAL: &str = "1c 2c 3c 4w 5w";

fn keepalived(router_id: u32, hosts: &str) -> Json {
    document(
        json!({"type": "keepalived", "routerId": router_id}),
        json!({"domain": "api.example", "address": "192.0.2.100", "port": 8443}),
        hosts,
    )
}

fn haproxy(hosts: &str) -> Json {
    document(json!({"type": "haproxy"}), json!({"domain": "api.example"}), hosts)
}

fn at_address(kind: &str, address: &str) -> Json {
    document(json!({"type": kind}), json!({"address": address}), USUAL)
}

impl Case {
    fn new(old: &Json, new: &Json) -> Self {
        let (plan, wanted) = (diff(old, new), render(new));
        let from = with_usual_clients(render(old).installed.unwrap());
        let case = Self {
            from,
            to: wanted.installed.unwrap(),
            artifacts: wanted.artifacts,
            steps: plan.plan,
            runs: plan.runs.unwrap(),
        };
        case.prove().unwrap();
        case
    }

    fn prove(&self) -> Result<(), Fault> {
        let Self { from, to, artifacts, steps, runs } = self;
        prove(Subject { from, to, artifacts, steps, runs, is_teardown: false }).map(drop)
    }

    /// The checks of a host's state would notice most faults first, so the other invariants are tried without them.
    fn unguarded(self) -> Self {
        self.without(|step| matches!(step.action, Action::CheckState { .. }))
    }

    fn without(mut self, is_dropped: impl Fn(&Step) -> bool) -> Self {
        let count = self.steps.len();
        self.steps.retain(|step| !is_dropped(step));
        assert!(self.steps.len() < count, "no step is dropped");
        self
    }

    fn without_task(mut self, dropped: Task) -> Self {
        self.runs.retain(|run| !matches!(run.kind, RunKind::Manual { task, .. } if task == dropped));
        self
    }

    fn with_step(mut self, id: &str, edit: impl Fn(&mut Step)) -> Self {
        edit(self.steps.iter_mut().find(|step| step.id == id).unwrap());
        self
    }

    /// Puts the runs of a phase before all others.
    fn starting_with(mut self, first: Phase) -> Self {
        self.runs.order_by_key(|run| !matches!(run.kind, RunKind::Script { phase, .. } if phase == first));
        self
    }

    #[track_caller]
    fn breaks(&self, invariant: Invariant, step: &str, words: &str) {
        let fault = self.prove().expect_err("the proof passes");
        assert!(fault.invariant == invariant && fault.step == step && fault.what.contains(words), "{fault:?}");
    }
}

#[test]
fn all_old_holders_stop_before_a_new_one_starts() {
    let case = Case::new(&keepalived(7, USUAL), &keepalived(7, "1c 2c 3c 4wb 5wb")).starting_with(Phase::Finish);
    case.breaks(Invariant::OneHolder, "old-stop-keepalived", "no host is sure to hold");
}

#[test]
fn the_domain_moves_under_a_kube_proxy_that_dials_the_old_port() {
    let case = Case::new(&keepalived(7, USUAL), &haproxy(USUAL)).without(|step| step.id == "bypass-kube-proxy-server");
    case.breaks(Invariant::Reach, "hosts-entry", "kube-proxy on h4 dials api.example:8443");
}

#[test]
fn a_server_is_told_to_join_through_itself() {
    let case = Case::new(&haproxy(USUAL), &haproxy("6c 7c 8c 4w 5w")).with_step("prepare-hosts-entry", |step| {
        step.action = Action::SetHostsEntry {
            name: "api.example".into(),
            address: [192, 0, 2, 16].into(),
            candidates: Vec::new(),
        };
    });
    case.breaks(Invariant::Reach, "join", "h6 would join through api.example:6443");
}

#[test]
fn two_elections_run_at_once() {
    let case = Case::new(&keepalived(7, USUAL), &keepalived(8, USUAL)).unguarded();
    case.without(|step| step.id.starts_with("early-")).breaks(
        Invariant::OneHolder,
        "reload-keepalived",
        "may both hold 192.0.2.100",
    );
}

#[test]
fn the_balancer_that_serves_the_endpoint_is_taken_away() {
    let case = Case::new(&at_address("kube-vip", "192.0.2.100"), &at_address("external", "192.0.2.100")).unguarded();
    let removal = "early-remove-etc-kubernetes-manifests-kube-vip-yaml";
    case.clone().without(|step| step.id.starts_with("bypass-")).breaks(
        Invariant::OneHolder,
        removal,
        "dials 192.0.2.100:6443",
    );
    case.without_task(Task::ProvideEndpoint).breaks(
        Invariant::Progress,
        "wait-for-api",
        "needs the API at 192.0.2.100:6443",
    );
}

#[test]
fn each_client_is_left_at_a_vip_that_goes() {
    let case = Case::new(&at_address("kube-vip", "192.0.2.100"), &at_address("kube-vip", "192.0.2.101")).unguarded();
    for (step, client) in [
        ("bypass-client-server", "kubelet on h4"),
        ("bypass-restart-client", "kubelet on h4"),
        ("bypass-kube-proxy-server", "kube-proxy"),
        ("bypass-network-plugin-server", "network-plugin"),
        ("bypass-admin-server-h2", "admin on h2"),
        ("bypass-cluster-endpoint", "cluster-info"),
    ] {
        let fault = case.clone().without(|own| own.id == step).prove().unwrap_err();
        assert!(fault.invariant == Invariant::OneHolder && fault.what.starts_with(client), "without {step}: {fault:?}");
    }
    case.without_task(Task::ReissueCertificates).breaks(
        Invariant::Progress,
        "verify-vip",
        "certificate lacks that name",
    );
}

#[test]
fn all_holders_are_replaced_at_once() {
    let mut slower = at_address("kube-vip", "192.0.2.100");
    slower["cluster"]["balancer"]["lease"] = json!({"duration": 20});
    let mut case = Case::new(&at_address("kube-vip", "192.0.2.100"), &slower);
    case.runs.iter_mut().for_each(|run| run.max_parallel = None);
    case.breaks(Invariant::OneHolder, "write-kube-vip-pod", "no host is sure to hold");
}

#[test]
fn a_pod_is_replaced_with_no_spare() {
    let mut newer = haproxy(USUAL);
    newer["cluster"]["balancer"]["image"] = "haproxy:3.3".into();
    let case = Case::new(&haproxy(USUAL), &newer).without(|step| step.id == "start-spare-haproxy");
    case.breaks(Invariant::Reach, "write-haproxy-pod", "on h4 dials api.example:6443");
}

#[test]
fn a_guard_can_never_pass() {
    let mut case = Case::new(&keepalived(7, USUAL), &keepalived(7, "1c 2c 3c 4w 5w 6b"));
    let check =
        Action::CheckAddressFree { address: [192, 0, 2, 100].into(), holders: Vec::new(), claimed_file: String::new() };
    let hosts = HostSet::one(&Scalar::parse("h6").unwrap());
    case.steps.insert(0, Step::new("check-vip-is-free", Phase::Joined, &hosts, check, ""));
    case.breaks(Invariant::Progress, "check-vip-is-free", "not among its new holders");

    let case = Case::new(&keepalived(7, USUAL), &keepalived(8, USUAL)).starting_with(Phase::Joined);
    case.breaks(Invariant::Progress, "check-state-for-joined-h1", "is not as the step expects");
}

#[test]
fn a_promoted_worker_keeps_the_port_of_its_api_server() {
    let mut case = Case::new(&haproxy(USUAL), &haproxy("1c 2c 3c 4c 5w"))
        .unguarded()
        .without(|step| step.id.starts_with("early-"));
    case = case.without_task(Task::Reset);
    case.breaks(Invariant::End, "", "on h4, /etc/fairlead/haproxy/haproxy.cfg is left over");
}

#[test]
fn a_rollback_leaves_a_client_half_moved() {
    let case = Case::new(&at_address("kube-vip", "192.0.2.100"), &haproxy(USUAL));
    let only_the_name = |step: &mut Step| *step = step.clone().or_restore(&["hosts-entry"]);
    case.with_step("verify-client", only_the_name).breaks(Invariant::Reach, "verify-client", "that name leads nowhere");
}

#[test]
fn no_step_that_changes_something_can_be_dropped() {
    let kinds = [
        haproxy(USUAL),
        keepalived(7, USUAL),
        at_address("kube-vip", "192.0.2.100"),
        at_address("external", "192.0.2.200"),
    ];
    let mut tried = 0;
    for (old, new) in
        kinds.iter().flat_map(|old| kinds.iter().map(move |new| (old, new))).filter(|(old, new)| old != new)
    {
        let case = Case::new(old, new).unguarded();
        // A step of the detour is needed only in some orders, and a service also starts by its reload.
        let is_needed = |step: &&Step| {
            let is_lasting = matches!(step.phase, Phase::Joined | Phase::Finish) || step.id.starts_with("early-");
            let lasts = matches!(
                step.action,
                Action::WriteFile { .. }
                    | Action::RemoveAddress { .. }
                    | Action::StopService { .. }
                    | Action::SetHostsEntry { .. }
                    | Action::RemoveHostsEntry { .. }
                    | Action::SetKubeProxyServer { .. }
                    | Action::SetClusterEndpoint { .. }
                    | Action::SetNetworkPluginServer { .. }
            );
            let sets_kubeconfig =
                matches!(step.action, Action::SetKubeconfigServer { .. }) && !step.id.starts_with("super-admin");
            let removes = step.id.starts_with("old-remove-etc");
            // The same URL with another address only makes the pods read `/etc/hosts` again, which the model leaves out.
            let only_rolls = matches!(&step.action, Action::SetNetworkPluginServer { server, from, .. } if from.iter().any(|socket| server.ends_with(socket)));
            let is_kept = step.id == "early-remove-vip" && case.to.cluster.vip() == case.from.cluster.vip();
            is_lasting && (lasts || sets_kubeconfig || removes) && !only_rolls && !is_kept
        };
        for step in case.steps.iter().filter(is_needed) {
            tried += 1;
            assert!(
                case.clone().without(|own| own.id == step.id).prove().is_err(),
                "{} is not missed from {old} to {new}",
                step.id
            );
        }
    }
    assert!(tried > 100, "{tried}");
}

#[test]
fn the_last_of_many_objects_is_not_forgotten() {
    let mut case = Case::new(&haproxy(USUAL), &haproxy("1c 2c 3c 4w"));
    let objects: Vec<_> = (0..200).map(|at| ObjectRef::new("v1", "Secret", Some("site"), &format!("s{at}"))).collect();
    case.from.objects =
        objects.iter().map(|object| OwnedObject::new(Target::ManagementCluster, object.clone())).collect();
    let action = Action::Delete { objects: objects[..199].to_vec(), kubeconfig: None };
    case.steps
        .push(Step::new("prune", Phase::Finish, &HostSet::default(), action, "").target(Target::ManagementCluster));
    let kind = RunKind::Step { step: "prune".into(), target: Target::ManagementCluster };
    case.runs.push(Run::new(kind, HostSet::default()));
    assert_eq!(case.prove().unwrap_err().what, "the Secret s199 is left over");
}
