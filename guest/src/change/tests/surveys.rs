//! A runner gets from any state that hosts can be in to the wanted one, however often it is stopped on the way.

use serde_json::{Value as Json, json};

use super::call;
use super::hosts::Hosts;
use super::tally::{Tally, for_each_pair};
use crate::Response;
use crate::state::{Action, Condition, Members, Phase, RunKind, Task};

fn members(response: &Response) -> &Members {
    &response.installed.as_ref().unwrap().cluster
}

/// Such a plan ends at the provider, whose answer these tests do not change.
pub fn waits_for_provider(response: &Response) -> bool {
    response.plan.iter().any(|step| matches!(step.action, Action::Wait(Condition::RenderAgain { .. })))
}

fn request(input: &Json, hosts: &Hosts) -> Json {
    let names = [input, &input["old"]].into_iter().flat_map(|side| side["hosts"].as_array()).flatten();
    let names = names.filter_map(|host| host["name"].as_str());
    let skipped = input["observed"]["skipped"].as_array().cloned().unwrap_or_default();
    let [files, facts] = hosts.survey(names.filter(|name| !skipped.contains(&json!(name))));
    let mut request = input.clone();
    request["op"] = "plan".into();
    (request["observed"]["files"], request["observed"]["facts"]) = (files, facts);
    request
}

/// Follows a plan to a random step, and then a second one to its end. A third must change nothing.
fn converges(tally: &Tally, what: &str, input: &Json, hosts: &mut Hosts, number: usize) -> bool {
    for (round, stop) in [("", Some(number)), (" again", None)] {
        let request = request(input, hosts);
        let plan = call(&request);
        if !tally.judge(&format!("{what}{round}"), &plan, || request.clone()) {
            return false;
        }
        let steps = hosts.clone().follow(&plan, usize::MAX);
        hosts.follow(&plan, stop.map_or(steps, |number| number % (steps + 1)));
    }
    let (request, before) = (request(input, hosts), hosts.clone());
    let last = call(&request);
    hosts.follow(&last, usize::MAX);
    let outcome = match last.changed {
        Some(false) if *hosts == before => "proved: nothing is left to do".into(),
        changed => format!("failed: {what}: work is left ({changed:?})"),
    };
    tally.note(outcome, || request.to_string());
    true
}

fn compare(tally: &Tally, what: &str, hosts: &Hosts, fresh: &Response, input: &Json) {
    let difference = hosts.difference_from(fresh);
    let outcome = difference.map_or("proved: the same end".into(), |path| format!("failed: {what}: another {path}"));
    tally.note(outcome, || request(input, hosts).to_string());
}

#[test]
fn a_change_ends_as_a_fresh_install_does_with_or_without_the_old_input() {
    for_each_pair(changes);
}

fn changes(tally: &Tally, [old, new]: [&Json; 2], [installed, fresh]: [&Response; 2], number: usize) {
    let (was, is) = (members(installed), members(fresh));
    let moves = is.servers.iter().any(|new| was.server(&new.host).is_some_and(|old| !old.is_same_as(new)));
    if moves
        || (is.is_on_hosts() && waits_for_provider(fresh))
        || (was.is_off_hosts() && is.is_off_hosts())
        || super::diff(old, new).runs.is_none()
    {
        return;
    }
    // Only the old input tells of a balancer off the hosts, and of hosts that the new one does not name.
    let names_all = was.hosts().iter().all(|host| is.has(host));
    let ports = [was, is].map(|side| side.servers[0].port);
    let keeps_front =
        was.front().zip(is.front()).is_some_and(|(old, new)| old.is_same_place(new) && old.url == new.url);
    let has_front = was.front().or(is.front()).is_some();
    let needs_old = (has_front && !keeps_front) || is.is_off_hosts() || !names_all || ports[0] != ports[1];
    let (mut input, mut hosts) = (new.clone(), Hosts::installed(installed));
    let what = if needs_old || number.is_multiple_of(4) { "with the old input" } else { "without the old input" };
    if what == "with the old input" {
        input["old"] = old.clone();
    }
    if converges(tally, what, &input, &mut hosts, number / 4) && is.is_on_hosts() {
        compare(tally, what, &hosts, fresh, &input);
    }
}

#[test]
fn a_new_cluster_comes_up_and_its_balancer_can_be_removed() {
    for_each_pair(|tally, [input, _], [fresh, _], number| {
        if members(fresh).is_off_hosts() || waits_for_provider(fresh) {
            return;
        }
        let mut hosts = Hosts::bare(fresh);
        if converges(tally, "a new cluster", input, &mut hosts, number) {
            compare(tally, "a new cluster", &hosts, fresh, input);
            let mut removal = input.clone();
            removal["remove"] = true.into();
            converges(tally, "a removal", &removal, &mut hosts, number / 7);
        }
    });
}

fn three_servers(balancer: &str, port: u16, fourth: bool) -> Json {
    let host = |number: u8, role: &str| {
        let state = if fourth && number == 1 { "absent" } else { "active" };
        json!({"name": format!("h{number}"), "roles": [role], "address": format!("192.0.2.1{number}/24"), "state": state})
    };
    let mut hosts: Vec<_> = (1..=3 + u8::from(fourth)).map(|number| host(number, "control-plane")).collect();
    hosts.extend((5..8).map(|number| host(number, "worker")));
    let address = (balancer != "haproxy").then_some("192.0.2.100");
    let endpoint = json!({"domain": "api.example", "address": address, "port": port});
    json!({"cluster": {"interface": "eth0", "endpoint": endpoint, "balancer": {"type": balancer}}, "hosts": hosts})
}

#[test]
fn a_dead_server_is_forgotten_before_another_joins_and_gets_no_work() {
    for (balancer, port) in [("haproxy", 6443), ("haproxy", 8443), ("kube-vip", 6443), ("keepalived", 8443)] {
        let hosts = Hosts::installed(&super::render(&three_servers(balancer, port, false)));
        let mut input = three_servers(balancer, port, true);
        input["observed"]["skipped"] = json!(["h1"]);
        let plan = call(&request(&input, &hosts));
        let runs = plan.runs.unwrap_or_else(|| panic!("{balancer}: {}", json!(plan.diagnostics)));
        assert!(runs.iter().all(|run| run.hosts.iter().all(|host| &**host != "h1")), "{balancer}");
        let tasks =
            runs.iter().filter_map(|run| if let RunKind::Manual { task, .. } = run.kind { Some(task) } else { None });
        assert_eq!(tasks.collect::<Vec<_>>(), [Task::DeleteNodes, Task::Invite, Task::Join], "{balancer}");
    }
}

#[test]
fn workers_go_in_batches_and_all_others_one_at_a_time() {
    let hosts = Hosts::installed(&super::render(&three_servers("haproxy", 6443, false)));
    let runs = call(&request(&three_servers("kube-vip", 6443, false), &hosts)).runs.unwrap();
    let scripts: Vec<_> = runs.iter().filter(|run| matches!(run.kind, RunKind::Script { .. })).collect();
    assert!(scripts.iter().any(|run| run.hosts.len() == 3 && run.max_parallel.is_none()));
    for run in scripts {
        assert!(run.hosts.iter().all(|host| (&**host < "h5") == (run.max_parallel == Some(1))), "{run:?}");
    }
}

#[test]
fn only_what_runs_is_listed_as_restarting() {
    let restarts = |input: &Json, hosts: &Hosts| call(&request(input, hosts)).restarts.unwrap();
    let running = Hosts::installed(&super::render(&three_servers("haproxy", 7443, false)));
    for (balancer, port) in [("haproxy", 6443), ("kube-vip", 6443), ("keepalived", 8443)] {
        let input = three_servers(balancer, port, false);
        assert_eq!(json!(restarts(&input, &Hosts::bare(&super::render(&input)))), json!([]), "{balancer}");
        assert!(restarts(&input, &running).iter().any(|it| it.what == "kubelet"), "{balancer}");
    }
}

#[test]
fn a_detour_that_has_ended_is_not_taken_again() {
    let mut hosts = Hosts::installed(&super::render(&three_servers("haproxy", 6443, false)));
    let input = three_servers("keepalived", 8443, false);
    let mut plan = call(&request(&input, &hosts));
    assert!(plan.plan.iter().any(|step| step.id.starts_with("bypass-")));
    plan.plan.retain(|step| step.phase != Phase::Finish);
    hosts.follow(&plan, usize::MAX);
    let rest: Vec<_> = call(&request(&input, &hosts)).plan.into_iter().map(|step| step.id).collect();
    assert!(rest.contains(&"kube-proxy-server".into()) && !rest.iter().any(|id| id.starts_with("bypass-")), "{rest:?}");
}
