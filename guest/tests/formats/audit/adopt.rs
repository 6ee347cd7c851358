//! `import` of a running balancer, and what a takeover keeps.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::*;

const INGRESS: (&str, &str) = ("", "listen ingress\n    bind :80\n    mode http\n    server w 192.0.2.21:30080\n");
const SECOND_VIP: (&str, &str) = ("192.0.2.10/24", "192.0.2.10/24\n        192.0.2.9");

#[test]
fn haproxy_and_keepalived_become_a_document_that_renders() {
    let response = import_all(&[("haproxy.cfg", HAPROXY), ("keepalived.conf", KEEPALIVED)]);
    let cluster = json!({
        "endpoint": {"address": "192.0.2.10", "port": 8443},
        "apiServerPort": 6443,
        "interface": "eth0",
        "balancer": {"type": "keepalived", "routerId": 77, "authPass": "<secret:cluster.balancer.authPass>", "vrrpVersion": 2},
        "revision": 2,
    });
    assert_eq!((&response["document"]["cluster"], errors(&response)), (&cluster, vec![]));
    assert_eq!(of_hosts(&response, "control-plane", "address"), ["192.0.2.11/24", "192.0.2.12/24", "192.0.2.13/24"]);

    let mut again = request("render", &[("document", &response["document"].to_string())]);
    again["set"] = json!({"cluster.balancer.authPass": "hunter2"});
    let direct = call(&request("render", &[("haproxy.cfg", HAPROXY), ("keepalived.conf", KEEPALIVED)]));
    assert!(direct["artifacts"].to_string().contains("auth_pass hunter2"));
    assert_eq!(call(&again)["artifacts"], direct["artifacts"]);
}

#[test]
fn each_kind_of_balancer_gets_its_type() {
    let cluster = |text: &str| import_all(&[("input", text), ("hosts", HOSTS)])["document"]["cluster"].clone();
    let local = cluster(&edited(NGINX, "listen 8443", "listen 127.0.0.1:8443"));
    assert_eq!(local["balancer"], json!({"type": "nginx", "dial": "loopback"}));
    let outside = cluster(&edited(HAPROXY, "*:8443", "lb.example.org:8443"));
    assert_eq!(
        (&outside["balancer"]["type"], &outside["endpoint"]["domain"]),
        (&json!("external"), &json!("lb.example.org"))
    );
    let bgp = "bgp_enable, value: \"true\"}\n        - {name: bgp_peers, value: \"192.0.2.1:65001:pw:true\"}\n        - {name: svc_enable";
    let pod = cluster(&edited(KUBE_VIP, "vip_arp", bgp));
    let peer = json!({"address": "192.0.2.1", "as": 65001, "password": "<secret:cluster.balancer.bgp.peers[0].password>", "multihop": true});
    let image = "ghcr.io/kube-vip/kube-vip:v1.2.3";
    assert_eq!(
        pod["balancer"],
        json!({"type": "kube-vip", "image": image, "mode": "bgp", "bgp": {"peers": [peer]}, "metricsPort": 2112, "env": {"svc_enable": "true"}})
    );
}

#[test]
fn unicast_peers_that_are_no_servers_become_balancer_hosts() {
    let unicast =
        edited(KEEPALIVED, "priority 100", "unicast_src_ip 192.0.2.5\n    unicast_peer {\n        192.0.2.6\n    }");
    let response = import_all(&[("haproxy.cfg", &edited(HAPROXY, "8443", "6443")), ("keepalived.conf", &unicast)]);
    assert_eq!(of_hosts(&response, "balancer", "address"), ["192.0.2.5/24", "192.0.2.6/24"]);
    assert_eq!((&response["document"]["cluster"]["balancer"]["unicast"], errors(&response)), (&json!(true), vec![]));
}

fn messages(response: &Value, code: &str) -> String {
    let own = list(&response["diagnostics"]).iter().filter(|diagnostic| diagnostic["code"] == code);
    own.map(|diagnostic| format!("{}\n", text(&diagnostic["message"]))).collect()
}

#[test]
fn what_a_document_cannot_say_is_named_and_stops_a_rendering() {
    let (haproxy, keepalived) = (with(HAPROXY, &[INGRESS]), with(KEEPALIVED, &[SECOND_VIP]));
    let mut request = request("import", &[("haproxy.cfg", &haproxy), ("keepalived.conf", &keepalived)]);
    assert_eq!(errors(&call(&request)), ["ambiguous-api"]);
    request["set"] = json!({"cluster.endpoint.address": "192.0.2.10"});
    let named = messages(&call(&request), "ignored-setting");
    assert!(named.contains("port 80\n") && named.contains("VIP 192.0.2.9\n"), "{named}");
    request["op"] = "render".into();
    assert_eq!(errors(&call(&request)), ["lost-on-takeover"; 2]);
    request["set"]["cluster.giveUp"] = "[80, 192.0.2.9]".into();
    assert_eq!(call(&request)["ok"], true);
}

fn pod(program: &str, folder: &str) -> String {
    let volume = format!("  volumes: [{{name: a, hostPath: {{path: {folder}}}}}]\n");
    format!("kind: Pod\nspec:\n  containers: [{{name: {program}, image: {program}}}]\n{volume}")
}

#[test]
fn a_takeover_stops_until_each_thing_is_kept_or_given_up() {
    let (haproxy, keepalived) = (with(HAPROXY, &[INGRESS]), with(KEEPALIVED, &[SECOND_VIP]));
    let services = json!({"/etc/haproxy/haproxy.cfg": haproxy, "/etc/keepalived/keepalived.conf": keepalived});
    let mut pods = services.clone();
    pods["/etc/kubernetes/manifests/haproxy.yaml"] = pod("haproxy", "/etc/haproxy").into();
    pods["/etc/kubernetes/manifests/keepalived.yaml"] = pod("keepalived", "/etc/keepalived").into();
    let document = format!(
        "cluster: {{interface: eth0, endpoint: {{address: 192.0.2.10, port: 8443}}, balancer: {{type: keepalived}}}}\n{HOSTS}"
    );
    for (files, removed_pods) in [(services, 0), (pods, 2)] {
        let render = |set: Value| {
            let mut request = request("render", &[("cluster.yaml", &document)]);
            (request["observed"], request["set"]) = (json!({"files": {"cp-1": files}}), set);
            call(&request)
        };
        let all = ["80", "192.0.2.9", "routerId", "authPass"];
        assert_eq!(errors(&render(json!({}))), ["lost-on-takeover"; 4]);
        assert!(!codes(&render(json!({"cluster.giveUp": all}))).contains(&"lost-on-takeover"));
        for kept in all {
            let response = render(json!({"cluster.giveUp": all.iter().filter(|it| **it != kept).collect::<Vec<_>>()}));
            assert_eq!(errors(&response), ["lost-on-takeover"]);
            assert!(response["diagnostics"].to_string().contains(&format!("add `{kept}` to `cluster.giveUp`")));
        }
        let extra =
            |name: &str, text: &str| format!("{{% extends \"{name}\" %}}{{% block extra %}}{text}{{% endblock %}}");
        let second =
            "vrrp_instance other {\n interface eth0\n virtual_router_id 78\n virtual_ipaddress {\n 192.0.2.9\n }\n}\n";
        let response = render(json!({
            "cluster.balancer.routerId": 77,
            "cluster.balancer.authPass": "hunter2",
            "templates[\"haproxy.cfg\"]": extra("haproxy.cfg", INGRESS.1),
            "templates[\"keepalived.conf\"]": extra("keepalived.conf", second),
        }));
        assert_eq!(errors(&response), [""; 0], "{}", response["diagnostics"]);
        let is_removal = |step: &&Value| step["action"] == "remove-file" && text(&step["path"]).contains("/manifests/");
        assert_eq!(list(&response["plan"]).iter().filter(is_removal).count(), removed_pods);
    }
}

#[test]
fn a_takeover_keeps_the_image_unless_the_input_names_another() {
    let old = edited(KUBE_VIP, "ghcr.io", "mirror.example.org");
    let document = format!(
        "cluster: {{interface: eth0, endpoint: {{address: 192.0.2.10}}, balancer: {{type: kube-vip}}}}\n{HOSTS}"
    );
    let errors_with = |set: Value| {
        let mut request = request("render", &[("cluster.yaml", &document)]);
        request["observed"] = json!({"files": {"cp-1": {"/etc/kubernetes/manifests/kube-vip.yaml": old}}});
        request["set"] = set;
        errors(&call(&request)).len()
    };
    assert_eq!(errors_with(json!({})), 1);
    assert_eq!(errors_with(json!({"cluster.giveUp": ["image"]})), 0);
    assert_eq!(errors_with(json!({"cluster.balancer.image": "mirror.example.org/kube-vip/kube-vip:v1.2.4"})), 0);
}
