//! `runs` is the whole job, in order.

use serde_json::{Value, json};

use crate::*;

/// Each run as one line: what it is, and where.
fn outline(response: &Value) -> Vec<String> {
    let words = |value: &Value| list(value).iter().map(text).collect::<Vec<_>>().join(" ");
    let line = |run: &Value| {
        let what = match text(&run["kind"]) {
            "script" => words(&run["arguments"]),
            "step" => text(&run["step"]).into(),
            _ => text(&run["task"]).into(),
        };
        format!("{what}: {}", words(&run["hosts"])).trim().to_owned()
    };
    list(&response["runs"]).iter().map(line).collect()
}

fn change(balancer: &str, set: Value) -> Value {
    let side = |set| json!({"sources": [{"name": "cluster.yaml", "text": smallest(balancer)}], "set": set});
    call(&json!({"op": "diff", "old": side(json!({})), "new": side(set)}))
}

#[test]
fn a_new_cluster_is_started_and_joined_between_the_phases() {
    let wanted = [
        "prepare: cp-1 cp-2 cp-3",
        "prepare: worker-1",
        "init: cp-2",
        "invite: cp-2",
        "join: cp-1",
        "join: cp-3",
        "join: worker-1",
        "joined: cp-1 cp-2 cp-3",
        "joined: worker-1",
        "finish: cp-2",
    ];
    assert_eq!(outline(&render(&smallest("haproxy"), json!({"cluster.initHost": "cp-2"}))), wanted);
}

#[test]
fn a_running_cluster_gets_its_certificates_first_and_no_init() {
    let runs = outline(&render(&smallest("haproxy"), json!({})));
    assert_eq!(runs[0], "reissue-certificates: cp-1 cp-2 cp-3");
    assert!(!runs.iter().any(|run| run.starts_with("init")));
}

#[test]
fn a_server_that_sorts_first_is_invited_by_a_member() {
    let runs = outline(&change("haproxy", json!({"hosts[worker-1].name": "a", "hosts[3].roles": ["control-plane"]})));
    assert!(runs.windows(2).any(|pair| pair == ["invite: cp-1", "join: a"]), "{runs:?}");
    assert!(!runs.iter().any(|run| run.starts_with("reset")), "a host that is only unlisted is not wiped");
}

#[test]
fn a_promoted_worker_is_reset_before_it_joins_and_a_retired_server_last() {
    let runs = outline(&change("haproxy", json!({"hosts[worker-1].roles": ["control-plane"]})));
    assert_eq!(
        runs[..5],
        ["prepare: worker-1", "reset: worker-1", "delete-nodes: cp-1", "invite: cp-1", "join: worker-1"]
    );
    let runs = outline(&change("haproxy", json!({"hosts[cp-1].state": "absent"})));
    assert_eq!(runs[runs.len() - 2..], ["reset: cp-1", "delete-nodes: cp-2"]);
}

#[test]
fn the_holder_of_a_vip_goes_last() {
    for (balancer, field) in
        [("kube-vip", "cluster.balancer.lease.duration"), ("keepalived", "cluster.balancer.healthPort")]
    {
        let runs = outline(&change(balancer, json!({field: 2000})));
        assert_eq!(runs, ["--unless-holding=192.0.2.10 joined: cp-1 cp-2 cp-3", "joined: cp-1 cp-2 cp-3"]);
    }
}

#[test]
fn a_new_endpoint_needs_certificates_before_and_clients_after() {
    let runs = outline(&change("kube-vip", json!({"cluster.endpoint.domain": "api.example"})));
    assert_eq!(runs[0], "reissue-certificates: cp-1 cp-2 cp-3");
    assert!(runs.contains(&"change-dns:".into()));
    assert_eq!(runs[runs.len() - 2..], ["update-clients:", "finish: cp-1"]);
}

#[test]
fn every_step_is_in_a_run_and_every_run_in_the_instructions() {
    for balancer in ["haproxy", "nginx", "kube-vip", "keepalived", "hosted", "digitalocean", "external"] {
        for op in ["render", "remove"] {
            let response = run(op, &[("cluster.yaml", &smallest(balancer))], json!({"bundle": true}));
            let runs = list(&response["runs"]);
            for step in list(&response["plan"]) {
                let has =
                    |host| runs.iter().any(|run| run["phase"] == step["phase"] && list(&run["hosts"]).contains(host));
                let is_scripted = !list(&step["hosts"]).is_empty() && list(&step["hosts"]).iter().all(has);
                assert!(is_scripted || runs.iter().any(|run| run["step"] == step["id"]), "{balancer} {op}: {step}");
            }
            let page = list(&response["files"]).iter().find(|file| file["paths"][0] == "RUN.md").unwrap();
            let page = text(&page["content"]);
            assert_eq!(page.lines().filter(|line| line.starts_with(char::is_numeric)).count(), runs.len());
            let commands = runs.iter().filter_map(|run| run["command"].as_str());
            assert!(commands.flat_map(str::lines).all(|line| page.contains(line)), "{page}");
        }
    }
}
