//! Listeners, metrics, and the lists of ports.

use serde_json::{Value, json};

use crate::*;

fn with_listeners(balancer: &str, listeners: Value) -> Value {
    render(&smallest(balancer), json!({"cluster.balancer.listeners": listeners}))
}

#[test]
fn a_type_that_has_no_listeners_or_no_metrics_says_so() {
    let listeners = json!([{"port": 31443}]);
    for balancer in ["haproxy", "nginx", "kube-vip", "keepalived", "hosted", "digitalocean", "external"] {
        let has_haproxy = ["haproxy", "keepalived", "hosted"].contains(&balancer);
        let listeners =
            if balancer == "haproxy" { json!([{"port": 8132, "to": "control-plane"}]) } else { listeners.clone() };
        let metrics = render(&smallest(balancer), json!({"cluster.balancer.metricsPort": 8405}));
        for (response, can) in
            [(with_listeners(balancer, listeners), has_haproxy), (metrics, has_haproxy || balancer == "kube-vip")]
        {
            assert_eq!(errors(&response), ["unknown-field"][..usize::from(!can)], "{balancer}");
        }
    }
}

#[test]
fn each_fault_of_a_listener_is_found_in_its_place() {
    for (balancer, listeners, code, field) in [
        ("keepalived", json!([{"port": 8443}]), "port-conflict", "[0].port"),
        ("keepalived", json!([{"port": 10250}]), "port-conflict", "[0].port"),
        ("keepalived", json!([{"port": 443}, {"port": 443}]), "port-conflict", "[1].port"),
        ("keepalived", json!([{"port": 443, "to": "control-plane"}]), "port-conflict", "[0].port"),
        ("hosted", json!([{"port": 30001}]), "port-conflict", "[0].port"),
        ("keepalived", json!([{"name": "web"}]), "missing-field", "[0].port"),
        ("keepalived", json!([{"name": "a", "port": 80}, {"name": "a", "port": 81}]), "invalid-listener", "[1].name"),
        ("keepalived", json!([{"port": 80, "addresses": ["192.0.2.10"]}]), "invalid-listener", "[0].addresses[0]"),
        ("keepalived", json!([{"port": 80, "addresses": ["a b"]}]), "invalid-value", "[0].addresses[0]"),
        (
            "keepalived",
            json!([{"port": 443, "targetPort": 6443, "to": "control-plane", "proxyProtocol": true}]),
            "invalid-listener",
            "[0].proxyProtocol",
        ),
    ] {
        let response = with_listeners(balancer, listeners.clone());
        assert_eq!(errors(&response), [code], "{listeners}");
        let found = list(&response["diagnostics"]).iter().find(|found| found["code"] == code).unwrap();
        assert_eq!(found["path"], format!("cluster.balancer.listeners{field}"), "{listeners}");
    }
    let set = json!({"cluster.balancer.listeners": [{"port": 443}], "hosts[worker-1].address": ""});
    assert_eq!(errors(&render(&smallest("keepalived"), set)), ["missing-static-assignment"]);
    for (balancer, port) in [("keepalived", 8081), ("kube-vip", 6443), ("hosted", 6443), ("haproxy", 10250)] {
        let response = render(&smallest(balancer), json!({"cluster.balancer.metricsPort": port}));
        assert_eq!(errors(&response), ["port-conflict"], "{balancer}");
    }
}

#[test]
fn a_template_that_leaves_a_port_or_a_vip_out_is_refused() {
    for (field, value, template, block, text) in [
        ("balancer.metricsPort", "8405", "haproxy.cfg", "metrics", "    bind :9999"),
        (
            "endpoint.address6",
            "2001:db8::10",
            "keepalived.conf",
            "instance",
            "virtual_router_id 7\nvirtual_ipaddress {\n192.0.2.10\n}",
        ),
    ] {
        let own = format!("{{% extends '{template}' %}}{{% block {block} %}}{text}\n{{% endblock %}}");
        let set = json!({format!("cluster.{field}"): value, format!("templates[\"{template}\"]"): own});
        assert_eq!(errors(&render(&smallest("keepalived"), set)), ["invalid-template"], "{field}");
    }
}

#[test]
fn without_a_metrics_port_nothing_listens_for_it() {
    assert_eq!(render(&smallest("kube-vip"), json!({}))["ports"]["free"], json!([]));
    assert!(!content(&render(&smallest("keepalived"), json!({})), "haproxy-config").contains("prometheus"));
}

#[test]
fn the_ports_are_in_the_response_and_in_the_instructions() {
    let listeners = json!([{"name": "https", "port": 443, "targetPort": 30443, "addresses": ["198.51.100.7"], "to": "worker", "healthCheck": {"port": 10254}}]);
    let set = json!({"cluster.balancer.listeners": listeners, "cluster.balancer.metricsPort": 8405, "cluster.balancer.localProxy": true});
    let response = run("render", &[("cluster.yaml", &smallest("keepalived"))], json!({"set": set, "bundle": true}));
    let instructions = list(&response["files"]).iter().find(|file| file["paths"][0] == "RUN.md").unwrap();
    let rows = text(&instructions["content"])
        .lines()
        .filter(|line| line.starts_with("| ") && !line.contains(" For |") && !line.contains(" On |"));
    let rows: Vec<_> = rows.map(|row| row.replace("cp-1, cp-2, cp-3", "servers")).collect();
    assert_eq!(
        rows,
        [
            "| 443 | 0.0.0.0 | servers | haproxy, for the listener `https` |",
            "| 6443 | 127.0.0.1 | worker-1 | haproxy, for the API |",
            "| 8081 | 127.0.0.1 | servers, worker-1 | haproxy, for health checks |",
            "| 8405 | 0.0.0.0 | servers | haproxy, for metrics |",
            "| 8443 | 0.0.0.0 | servers | haproxy, for the API |",
            "| TCP 443 | clients | servers | the listener `https` |",
            "| TCP 6443 | servers, worker-1 | servers | the API |",
            "| TCP 8405 | monitoring | servers | metrics |",
            "| TCP 8443 | servers, worker-1, clients | servers | the API |",
            "| TCP 10254 | servers | worker-1, 198.51.100.7 | the checks of the listener `https` |",
            "| TCP 30443 | servers | worker-1, 198.51.100.7 | the listener `https` |",
            "| VRRP, IP protocol 112 | servers | servers | the election of the VIP's holder |",
        ]
    );
    assert_eq!([list(&response["ports"]["free"]).len(), list(&response["ports"]["open"]).len()], [5, 7]);
}

#[test]
fn the_traffic_of_a_balancer_off_the_hosts_and_of_bgp_is_listed() {
    let bgp =
        json!({"cluster.balancer.mode": "bgp", "cluster.balancer.bgp.peers": [{"address": "192.0.2.1", "as": 65001}]});
    for (balancer, set, wanted) in [
        ("hosted", json!({}), json!([[6443, ["balancer"], []], [30001, ["clients"], ["balancer"]]])),
        (
            "external",
            json!({"cluster.endpoint.port": 443}),
            json!([[443, ["clients"], ["balancer"]], [6443, ["balancer"], []]]),
        ),
        ("kube-vip", bgp, json!([[179, [], ["192.0.2.1"]], [6443, ["clients"], []]])),
    ] {
        let response = render(&smallest(balancer), set);
        let ends = |it: &Value| json!([it["port"], it["from"]["others"], it["to"]["others"]]);
        assert_eq!(list(&response["ports"]["open"]).iter().map(ends).collect::<Value>(), wanted, "{balancer}");
    }
}

#[test]
fn neighbouring_listeners_with_the_same_servers_keep_their_names_and_their_checks() {
    let listeners = json!([
        {"name": "one", "port": 81, "targetPort": 30080, "to": "control-plane"},
        {"name": "two", "port": 82, "targetPort": 30080, "to": "control-plane", "healthCheck": {"port": 10254}},
    ]);
    let response = with_listeners("keepalived", listeners);
    let what = |list: &str, port: u16| {
        let mut all = response["ports"][list].as_array().unwrap().iter();
        all.find(|it| it["port"] == port).map(|it| it["what"].clone())
    };
    assert_eq!(what("free", 81), Some(json!("haproxy, for the listener `one`")));
    assert_eq!(what("free", 82), Some(json!("haproxy, for the listener `two`")));
    assert_eq!(what("open", 10254), Some(json!("the checks of the listener `two`")));
}
