use serde_json::{Value, json};

use super::samples::*;
use crate::support::*;

/// A keepalived cluster in 10.0.NUMBER.0/24.
fn cluster(number: u32) -> String {
    let start = "cluster:\n  interface: eth0\n  endpoint: {address: 192.0.2.10, port: 8443}\n  balancer: {type: keepalived, routerId: 77}\n";
    moved(&format!("{start}{HOSTS}"), number)
}

fn moved(text: &str, number: u32) -> String {
    text.replace("192.0.2.", &format!("10.0.{number}."))
}

fn fleet(files: &[(&str, &str)]) -> Value {
    let mut request = request("check", files);
    request["fleet"] = true.into();
    call(&request)
}

/// Each cluster's name, and the codes of its errors and warnings.
fn lines(response: &Value) -> Vec<String> {
    let line = |cluster: &Value| {
        let own = list(&response["diagnostics"])
            .iter()
            .filter(|it| it["cluster"] == cluster["name"] && it["severity"] != "note");
        let mut words: Vec<_> = [&cluster["name"]].into_iter().chain(own.map(|it| &it["code"])).map(text).collect();
        words.dedup();
        words.join(" ")
    };
    list(&response["fleet"]).iter().map(line).collect()
}

#[test]
fn each_cluster_is_found_with_its_own_files() {
    let inventory = "[kube_control_plane]\na ip=192.0.2.11\nb ip=192.0.2.12\nc ip=192.0.2.13\n[kube_node]\nd\n";
    let k3s = "[master]\n192.0.2.11\n192.0.2.12\n192.0.2.13\n[node]\n192.0.2.21\n";
    let response = fleet(&[
        ("r/README.md", "# Clusters\n"),
        ("r/chart/templates/pod.yaml", "{{ if .on }}\nkind: Pod\n{{ end }}: [\n"),
        ("r/docs/a.yaml", &cluster(1)),
        ("r/docs/a-timeouts.yaml", "cluster: {balancer: {timeouts: {idle: 1m}}}\n"),
        ("r/docs/b.yaml", &format!("{}---\n{}", cluster(2), cluster(3))),
        ("r/k3s/group_vars/all.yml", "apiserver_endpoint: 10.0.4.10\nk3s_version: v1.33.4+k3s1\nflannel_iface: eth0\n"),
        ("r/k3s/hosts.ini", &moved(k3s, 4)),
        ("r/legacy/lb-1/etc/haproxy/haproxy.cfg", &moved(HAPROXY, 5)),
        ("r/legacy/lb-1/etc/keepalived/keepalived.conf", &moved(KEEPALIVED, 5)),
        ("r/legacy/lb-2/keepalived.conf", &moved(&edited(KEEPALIVED, "id 77", "id 78"), 5)),
        ("r/roles/lb/templates/haproxy.cfg.j2", &edited(HAPROXY, "8443", "{{ port }}")),
        ("r/spray/group_vars/all.yml", "loadbalancer_apiserver_type: haproxy\n"),
        ("r/spray/lb/haproxy.cfg", &moved(&edited(HAPROXY, "    server cp-3 192.0.2.13:6443\n", ""), 6)),
        ("r/spray/prod/hosts.ini", &moved(inventory, 6)),
        ("r/spray/test/hosts.ini", &moved(inventory, 7)),
    ]);
    assert_eq!(
        lines(&response),
        [
            "r/docs/a.yaml short-idle-timeout",
            "r/docs/b.yaml#1",
            "r/docs/b.yaml#2",
            "r/k3s/hosts.ini unknown-vip-subnet",
            "r/legacy/lb-1 split-election",
            "r/spray/prod/hosts.ini missing-backend",
            "r/spray/test/hosts.ini",
        ]
    );
    let types: Vec<_> = list(&response["fleet"]).iter().map(|cluster| text(&cluster["balancer"])).collect();
    assert_eq!(types[3..], ["kube-vip", "keepalived", "haproxy", "haproxy"]);
}

#[test]
fn a_broken_cluster_hides_no_other() {
    let (broken, faulty) =
        (edited(&cluster(1), "routerId: 77}", "routerId: 77"), edited(&cluster(2), "10.0.2.12", "10.0.2.300"));
    let response =
        fleet(&[("r/a.yaml", &broken), ("r/b.yaml", &faulty), ("r/c.yaml", &cluster(3)), ("r/d.yaml", &cluster(3))]);
    let shared = "shared-vip shared-router-id host-in-two-clusters";
    assert_eq!(
        lines(&response),
        [
            "r/a.yaml invalid-syntax",
            "r/b.yaml invalid-value",
            &format!("r/c.yaml {shared}"),
            &format!("r/d.yaml {shared}")
        ]
    );
    assert_eq!(response["ok"], false);
    for (other, due) in [
        (edited(&cluster(2), "control-plane", "contol"), "r/a-2.yaml invalid-value"),
        (read("examples/digitalocean.yaml"), "r/a-2.yaml"),
    ] {
        assert_eq!(lines(&fleet(&[("r/a.yaml", &cluster(1)), ("r/a-2.yaml", &other)])), ["r/a.yaml", due]);
    }
    assert_eq!(errors(&fleet(&[("r/README.md", "nothing\n")])), ["unknown-format"]);
}

#[test]
fn only_what_cannot_be_shared_clashes() {
    let beside = |edits: &[(&str, &str)], other: &str| {
        lines(&fleet(&[("r/a/x.yaml", &with(&cluster(1), edits)), ("r/b/x", other)])).remove(0)
    };
    let neighbour = with(&cluster(1), &[("1.1", "1.2")]);
    assert_eq!(beside(&[], &cluster(2)), "r/a/x.yaml");
    assert_eq!(beside(&[], &neighbour), "r/a/x.yaml shared-router-id");
    assert_eq!(beside(&[("routerId: 77", "routerId: 77, unicast: true")], &neighbour), "r/a/x.yaml");
    assert_eq!(beside(&[(", routerId: 77", "")], &edited(&neighbour, "77", "10")), "r/a/x.yaml shared-router-id");
    assert_eq!(beside(&[("1.10,", "1.21,"), ("77", "78")], &neighbour), "r/a/x.yaml shared-vip");
    assert_eq!(beside(&[], &moved(&edited(KEEPALIVED, "2.10", "2.99"), 1)), "r/a/x.yaml shared-router-id");

    let external = |number, port| {
        with(
            &cluster(number),
            &[("keepalived, routerId: 77", "external"), (&format!("10.0.{number}.10"), "10.9.9.9"), ("8443", port)],
        )
    };
    let clashes = |port| errors(&fleet(&[("r/a.yaml", &external(1, "8443")), ("r/b.yaml", &external(2, port))])).len();
    assert_eq!((clashes("8443"), clashes("9443")), (2, 0));
}

#[test]
fn provider_names_and_node_ports_clash() {
    let provider = read("examples/digitalocean.yaml");
    assert!(errors(&fleet(&[("r/a/x.yaml", &provider), ("r/b/x.yaml", &provider)])).contains(&"shared-name"));
    let host = "hosts: [{name: a, roles: [control-plane], networkData: {version: 2, ethernets: {eno1: {addresses: [192.0.2.11/24]}}}}]\n";
    let hosted = |name: &str, number, ports: &str| {
        format!(
            "cluster: {{name: {name}, endpoint: {{domain: a.example}}, balancer: {{type: hosted, {ports}}}}}\n{}",
            moved(host, number)
        )
    };
    let (first, second) =
        (hosted("a", 1, "nodePort: 30001, workerPorts: [30100-30110]"), hosted("b", 2, "nodePort: 30105"));
    assert_eq!(errors(&fleet(&[("r/a.yaml", &first), ("r/b.yaml", &second)])), ["shared-node-port"; 2]);
}

#[test]
fn a_policy_holds_for_the_clusters_below_it_and_the_administrators_for_all() {
    let (first, second) = (cluster(1), edited(&cluster(1), "1.1", "1.2"));
    let files =
        [("r/a/x.yaml", &*first), ("r/b/policy.yaml", "severity: {shared-router-id: off}\n"), ("r/b/x.yaml", &second)];
    assert_eq!(lines(&fleet(&files)), ["r/a/x.yaml shared-router-id", "r/b/x.yaml"]);
    let mut request =
        request("check", &[files[0], files[2], ("policy.yaml", "severity: {shared-router-id: warning}\n")]);
    (request["fleet"], request["sources"][2]["policy"]) = (true.into(), true.into());
    assert_eq!((&call(&request)["ok"], codes(&call(&request))), (&json!(true), vec!["shared-router-id"; 2]));
    request["strict"] = true.into();
    assert_eq!(call(&request)["ok"], false);
}
