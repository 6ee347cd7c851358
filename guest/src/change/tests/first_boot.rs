//! User data is proved for machines that boot in any order, and that proof needs each of the waits.

use std::cell::Cell;

use serde_json::json;

use super::render;
use crate::change::proof::{Fault, Invariant, Subject, prove_any_order};
use crate::change::start;
use crate::findings::examples::KUBE_VIP;
use crate::order::Order;
use crate::samples;
use crate::state::{FirstBoot, Phase, Purpose, Step, Succession};
use crate::values::{HostName, HostSet, Scalar};

#[test]
fn whatever_renders_also_boots_in_any_order() {
    let (wanted, proved) = (std::env::var("FAIRLEAD_PAIRS").map_or(300, |it| it.parse().unwrap()), Cell::new(0));
    samples::for_each(wanted * 2, samples::sample(), |sample| {
        let with = |has_user_data| samples::Sample { has_user_data, ..sample.clone() }.document();
        if !render(&with(false)).ok {
            return;
        }
        let response = render(&with(true));
        assert!(response.ok, "{}\n{}", with(true), json!(response.diagnostics));
        let user_data = || response.artifacts.iter().filter(|artifact| artifact.purpose == Purpose::UserData);
        let hosts_with = |text| {
            let chosen = user_data().filter(|artifact| artifact.content.contains(text));
            HostSet::union_of(&chosen.map(|artifact| artifact.hosts.clone()).collect::<Vec<_>>())
        };
        let finishers = hosts_with("gate='await_nodes");
        assert!(finishers.len() <= 1 && hosts_with("phase_finish()").len() <= 1);
        // A node that never got its label would hold `finish` up for ever.
        let nodes = &response.installed.as_ref().unwrap().cluster.nodes;
        assert!(finishers.is_empty() || hosts_with("step label-node").covers(nodes), "{}", with(true));
        proved.set(proved.get() + 1);
    });
    assert!(proved.get() > wanted / 2);
}

/// Proves the plan of a new kube-vip cluster with `localProxy` as a first boot, after an edit.
fn prove_after(edit: impl Fn(&mut FirstBoot)) -> Result<(), Fault> {
    let text = format!("{KUBE_VIP}  - {{name: worker-1, roles: [worker]}}\n");
    let set = json!({"cluster.balancer.localProxy": true});
    let response = render(&json!({"sources": [{"name": "a.yaml", "text": text}], "set": set}));
    let (to, first) = (response.installed.as_ref().unwrap(), HostName::parse("cp-1").unwrap());
    let heirs = to.cluster.server_hosts().without(&HostSet::one(&first));
    let succession = Succession { vip: to.cluster.vip().unwrap(), holder: first.clone(), heirs };
    let mut boot = FirstBoot { steps: response.plan.clone(), succession: Some(succession), waits_for_every_node: true };
    edit(&mut boot);
    let (from, runs) = (&start::bare(to), response.runs.as_ref().unwrap());
    let subject = Subject { from, to, artifacts: &response.artifacts, steps: &boot.steps, runs, is_teardown: false };
    prove_any_order(subject, &boot, &first)
}

#[track_caller]
fn breaks(invariant: Invariant, words: &str, edit: impl Fn(&mut FirstBoot)) {
    prove_after(|_| ()).unwrap();
    let fault = prove_after(edit).expect_err("the proof passes");
    assert!(fault.invariant == invariant && fault.what.contains(words), "{fault:?}");
}

#[test]
fn the_first_holder_must_wait_for_an_heir() {
    breaks(Invariant::OneHolder, "no host is sure to hold", |boot| boot.succession = None);
}

#[test]
fn kube_proxy_must_wait_for_every_node() {
    breaks(Invariant::Reach, "kube-proxy on worker-1 dials 127.0.0.1", |boot| boot.waits_for_every_node = false);
}

#[test]
fn a_kubelet_must_not_move_before_its_proxy_runs() {
    let is_move = |step: &Step| step.id == "local-client-server";
    breaks(Invariant::Reach, "kubelet on worker-1", |boot| {
        boot.steps.order_by_key(|step| (step.phase, !is_move(step)));
    });
}

#[test]
fn no_host_may_leave_a_phase_out() {
    breaks(Invariant::End, "kube-proxy", |boot| boot.steps.retain(|step| step.phase != Phase::Finish));
}
