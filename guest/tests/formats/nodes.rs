use serde_json::{Value, json};

use crate::support::*;

fn node(name: &str, role: &str, address: &str) -> Value {
    json!({
        "metadata": {"name": name, "labels": {format!("node-role.kubernetes.io/{role}"): ""}},
        "status": {"addresses": [{"type": "InternalIP", "address": address}], "nodeInfo": {"kubeletVersion": "v1.33.4+rke2r1"}},
    })
}

/// The hosts that drift from examples/imports/nodes.yaml, where the cluster has these besides cp-1 and cp-2.
fn drifting(others: &[Value]) -> Vec<String> {
    let mut request = request("check", &[("nodes.yaml", &example("nodes.yaml"))]);
    let first_page = [node("cp-1", "master", "192.0.2.11"), node("cp-2", "control-plane", "192.0.2.12")];
    request["observed"] = json!({"nodes": [{"items": first_page}, {"items": others}]});
    let response = call(&request);
    let drift = list(&response["diagnostics"]).iter().filter(|diagnostic| diagnostic["code"] == "node-drift");
    drift.map(|diagnostic| format!("{} {}", text(&diagnostic["host"]), text(&diagnostic["path"]))).collect()
}

#[test]
fn each_kind_of_drift_names_its_host() {
    let third = node("cp-3", "control-plane", "192.0.2.13");
    assert_eq!(drifting(&[third.clone(), node("new-worker", "worker", "192.0.2.22")]), [""; 0]);
    assert_eq!(drifting(&[node("cp-3.example.org", "control-plane", "192.0.2.13")]), [""; 0]);
    assert_eq!(drifting(&[]), ["cp-3 hosts[2]"]);
    assert_eq!(drifting(&[node("cp-3", "control-plane", "192.0.2.99")]), ["cp-3 hosts[2].address"]);
    assert_eq!(drifting(&[node("cp-3", "worker", "192.0.2.13")]), ["cp-3 hosts[2].roles"]);
    assert_eq!(drifting(&[third, node("cp-4", "control-plane", "192.0.2.14")]), ["cp-4 hosts"]);
}

#[test]
fn observed_nodes_stand_in_for_hosts() {
    let nodes = json!({"items": [node("cp-1", "control-plane", "192.0.2.11"), node("w-1", "gpu", "2001:db8::21")]});
    let response =
        call(&json!({"op": "import", "observed": {"nodes": nodes}, "set": {"hosts[w-1].state": "draining"}}));
    let expected = json!({
        "cluster": {"distribution": "rke2", "kubernetesVersion": "v1.33.4+rke2r1", "revision": 2},
        "hosts": [
            {"name": "cp-1", "roles": ["control-plane"], "address": "192.0.2.11"},
            {"name": "w-1", "roles": ["worker"], "address": "2001:db8::21", "state": "draining"},
        ],
    });
    assert_eq!(response["document"], expected);
    assert!(!codes(&response).contains(&"node-drift"));
}

#[test]
fn the_wide_table_gives_roles_addresses_and_the_oldest_version() {
    let response = import(&read("tests/cases/nodes-table.txt"));
    assert_eq!(of_hosts(&response, "control-plane", "address"), ["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
    assert_eq!(of_hosts(&response, "worker", "name"), ["agent-1"]);
    assert_eq!(response["document"]["cluster"]["kubernetesVersion"], "v1.32.8+k3s1");
}

#[test]
fn files_of_nodes_merge_by_name() {
    let node = |address| {
        let metadata = "{name: cp-1, labels: {node-role.kubernetes.io/control-plane: ''}}";
        format!("kind: Node\nmetadata: {metadata}\nstatus: {{addresses: [{{type: InternalIP, address: {address}}}]}}\n")
    };
    let (old, new) = (node("192.0.2.11"), node("192.0.2.12"));
    assert_eq!(of_hosts(&import_all(&[("a", &old), ("b", &new)]), "control-plane", "address"), ["192.0.2.12"]);
    assert_eq!(errors(&import(&format!("{old}---\n{new}"))), ["duplicate-host"]);
}
