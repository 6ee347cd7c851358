//! Nothing is destroyed, leaked or guessed, tested through `call`.

mod admission;
mod callers;
mod changes;
mod clusters;
mod defaults;
mod dual_stack;
mod hosted;
mod in_place;
mod kube_vip;
mod local_proxy;
mod networks;
mod objects;
mod passwords;
mod policies;
mod ports;
mod preconditions;
mod preview;
mod provider;
mod rancher;
mod released;
mod results;
mod runs;
#[allow(dead_code, reason = "each test program uses a part of it")]
#[path = "../formats/support.rs"]
mod support;

use serde_json::{Value, json};

use support::*;

const HOSTS: &str = "\
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
";

/// The smallest document that gives a balancer all that it cannot know.
fn smallest(balancer: &str) -> String {
    let cluster = match balancer {
        "haproxy" | "nginx" | "external" => {
            format!("endpoint: {{domain: api.example}}, balancer: {{type: {balancer}}}")
        }
        "kube-vip" => "endpoint: {address: 192.0.2.10}, interface: eth0, balancer: {type: kube-vip}".into(),
        "keepalived" => {
            "endpoint: {address: 192.0.2.10, port: 8443}, interface: eth0, balancer: {type: keepalived}".into()
        }
        "hosted" => "name: a, balancer: {type: hosted, nodePort: 30001}".into(),
        _ => "balancer: {type: digitalocean, name: api, region: fra1, dropletTag: prod}".into(),
    };
    let rest = match balancer {
        "hosted" => HOSTS
            .replace("address: ", "networkData: {version: 2, ethernets: {eth0: {addresses: [")
            .replace("/24", "/24]}}}"),
        "digitalocean" => format!("{HOSTS}observed: {{digitalocean: {{load_balancers: []}}}}\n"),
        _ => HOSTS.into(),
    };
    format!("cluster: {{{cluster}}}\n{rest}")
}

/// Runs an operation on files, with more fields in the request.
fn run(op: &str, files: &[(&str, &str)], more: Value) -> Value {
    let mut request = request(op, files);
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    call(&request)
}

fn render(document: &str, set: Value) -> Value {
    run("render", &[("cluster.yaml", document)], json!({"set": set}))
}

/// One side of a `diff`.
fn side(text: &str, set: Value) -> Value {
    json!({"sources": [{"name": "input", "text": text}], "set": set})
}

#[track_caller]
fn artifact<'r>(response: &'r Value, id: &str) -> &'r Value {
    let found = list(&response["artifacts"]).iter().find(|artifact| artifact["id"] == id);
    found.unwrap_or_else(|| panic!("no {id}: {:#}", response["diagnostics"]))
}

#[track_caller]
fn content<'r>(response: &'r Value, id: &str) -> &'r str {
    text(&artifact(response, id)["content"])
}

/// The steps of one action, or the waits for one thing.
fn steps(response: &Value, action: &str) -> Vec<Value> {
    list(&response["plan"]).iter().filter(|step| step["action"] == action || step["for"] == action).cloned().collect()
}
