//! An installer that owns the node says what has joined, what it keeps for itself, and what the links are.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::*;

fn tasks(response: &Value) -> Vec<(&str, String)> {
    assert_eq!(errors(response), [""; 0]);
    let manual = list(&response["runs"]).iter().filter(|run| run["kind"] == "manual");
    let joins = manual.filter(|run| ["init", "invite", "join"].contains(&text(&run["task"])));
    joins.map(|run| (text(&run["task"]), list(&run["hosts"]).iter().map(text).collect::<Vec<_>>().join(" "))).collect()
}

fn joined(states: [bool; 4]) -> Value {
    states.iter().enumerate().map(|(at, joined)| (format!("hosts[{at}].joined"), *joined)).collect()
}

#[test]
fn only_the_hosts_that_have_not_joined_are_joined() {
    let new = render(&smallest("kube-vip"), joined([false; 4]));
    assert_eq!(tasks(&new)[0], ("init", "cp-1".into()));

    let mut set = joined([false, true, true, true]);
    set["cluster.initHost"] = "cp-1".into();
    let grown = render(&smallest("kube-vip"), set);
    assert_eq!(tasks(&grown), [("invite", "cp-2".into()), ("join", "cp-1".into())]);
    assert!(!grown.to_string().contains("super-admin.conf\\n"));

    let settled = render(&smallest("haproxy"), joined([true; 4]));
    assert_eq!(tasks(&settled), []);
    assert!(list(&settled["plan"]).iter().all(|step| step["when"] != "not-joined"));
}

#[test]
fn a_change_joins_a_host_that_never_did() {
    for balancer in ["haproxy", "keepalived", "kube-vip"] {
        let document = smallest(balancer);
        let (old, new) = (side(&document, json!({})), side(&document, joined([false, true, true, true])));
        let response = call(&json!({"op": "diff", "old": old, "new": new}));
        assert_eq!(tasks(&response), [("invite", "cp-2".into()), ("join", "cp-1".into())], "{balancer}");
    }
}

#[test]
fn what_the_caller_keeps_is_a_duty_in_each_step_s_place() {
    for (balancer, distribution) in [("haproxy", "kubeadm"), ("keepalived", "kubeadm"), ("kube-vip", "k3s")] {
        for op in ["render", "remove"] {
            let with = |kept: Value| {
                let set = json!({
                    "cluster.unmanaged": kept, "cluster.distribution": distribution, "cluster.endpoint.domain": "api.example",
                });
                run(op, &[("a.yaml", &smallest(balancer))], json!({"set": set}))
            };
            let (all, kept) = (with(Value::Null), with(json!(["hosts-file", "kubelet-config"])));
            let duties: Vec<_> = list(&kept["runs"]).iter().flat_map(|run| list(&run["duties"])).collect();
            assert_eq!(list(&all["plan"]).len(), list(&kept["plan"]).len());
            assert!(!duties.is_empty());
            for (step, own) in list(&all["plan"]).iter().zip(list(&kept["plan"])) {
                let edits = ["set-hosts-entry", "remove-hosts-entry", "set-agent-server"]
                    .contains(&text(&step["action"]))
                    || text(&step["path"]).ends_with("kubelet.conf");
                assert_eq!(own["action"], if edits { json!("await-duty") } else { step["action"].clone() });
                for host in list(&step["hosts"]).iter().filter(|_| edits) {
                    let mut its =
                        duties.iter().filter(|it| it["step"] == step["id"] && list(&it["hosts"]).contains(host));
                    assert!(
                        its.any(|it| ["name", "address", "server"].iter().all(|key| it[key] == step[key])),
                        "{step}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_pods_go_in_the_stated_folder_and_never_leave_it_unnoticed() {
    let moved = json!({"cluster.staticPodDir": "/etc/kubelet.d/"});
    for balancer in ["haproxy", "kube-vip"] {
        let document = smallest(balancer);
        let response = render(&document, moved.clone());
        assert!(
            response["plan"].to_string().contains("/etc/kubelet.d/") && !response.to_string().contains("/manifests")
        );
        let change = |old| call(&json!({"op": "diff", "old": old, "new": side(&document, moved.clone())}));
        assert_eq!(change(side(&response.to_string(), json!({})))["changed"], false);
        assert_eq!(errors(&change(side(&document, json!({})))), ["unsafe-change"]);

        let pod = list(&response["artifacts"]).iter().find(|it| it["purpose"] == "static-pod").unwrap();
        let files = json!({text(&pod["hosts"][0]): {text(&pod["path"]): pod["content"]}});
        let forgotten = run("render", &[("a.yaml", &document)], json!({"observed": {"files": files}}));
        assert_eq!(errors(&forgotten), ["unsafe-change"]);
    }
}

fn link(name: &str, addresses: &[&str]) -> Value {
    let address = |words: &&str| {
        let (address, flag) = words.split_once(' ').unwrap_or((words, ""));
        let (local, prefix) = address.split_once('/').unwrap();
        let scope = if ["host", "link"].contains(&flag) { flag } else { "global" };
        let family = if local.contains(':') { "inet6" } else { "inet" };
        json!({"family": family, "local": local, "prefixlen": prefix, "scope": scope, "dynamic": flag == "dynamic"})
    };
    json!({"ifname": name, "flags": ["UP"], "addr_info": addresses.iter().map(address).collect::<Value>()})
}

fn with_links(balancer: &str, addresses: &[&str], encode: fn(Value) -> Value) -> Value {
    let links =
        json!([link("lo", &["127.0.0.1/8 host"]), link("docker0", &["172.17.0.1/16"]), link("ens3", addresses)]);
    let host = json!({"name": "cp-1", "roles": ["control-plane"], "networkData": encode(links)});
    let endpoint = if balancer == "haproxy" { json!({}) } else { json!({"address": "192.0.2.10", "port": 8443}) };
    call(&json!({"op": "render", "cluster": {"endpoint": endpoint, "balancer": {"type": balancer}}, "hosts": [host]}))
}

#[test]
fn ip_addr_tells_the_interface_even_of_the_holder() {
    let forms: [fn(Value) -> Value; 3] =
        [|it| it, |it| it.to_string().into(), |it| BASE64_STANDARD.encode(it.to_string()).into()];
    for (form, vip) in forms.into_iter().zip(["192.0.2.10/32", "192.0.2.10/24", "192.0.2.9/32"]) {
        let response = with_links("keepalived", &[vip, "192.0.2.11/24", "fe80::1/64 link"], form);
        assert!(content(&response, "keepalived-config").contains("interface ens3"));
        assert_eq!(response["installed"]["cluster"]["servers"][0]["address"], "192.0.2.11");
    }
}

#[test]
fn ip_addr_shows_a_lease_and_a_vip_that_is_the_host_s_own() {
    assert_eq!(errors(&with_links("keepalived", &["192.0.2.11/24 dynamic"], |it| it)), ["missing-static-assignment"]);
    assert_eq!(errors(&with_links("keepalived", &["192.0.2.10/24"], |it| it)), ["vip-is-host-address"]);
    // A container bridge is no answer.
    assert_eq!(errors(&with_links("haproxy", &["192.0.2.11/24 dynamic"], |it| it)), ["unknown-interface"]);
}
