//! What a change or a removal must do beyond passing its proof, and which inputs are refused.

use serde_json::{Value, json};

use crate::*;

fn change(balancer: &str, set: Value) -> Value {
    call(&json!({"op": "diff", "old": side(&smallest(balancer), json!({})), "new": side(&smallest(balancer), set)}))
}

fn remove(balancer: &str, more: Value) -> Value {
    run("remove", &[("cluster.yaml", &smallest(balancer))], more)
}

#[test]
fn a_response_that_holds_a_part_of_the_state_is_refused() {
    for balancer in ["haproxy", "kube-vip", "hosted"] {
        let document = smallest(balancer);
        let of = |op, more| run(op, &[("cluster.yaml", &document)], more);
        let mut unmarked = of("render", json!({"host": "worker-1"}));
        unmarked.as_object_mut().unwrap().remove("installed");
        for (response, cause) in [
            (of("check", json!({})), "`check`"),
            (of("render", json!({"host": "cp-1"})), "one host's part"),
            (unmarked, "response that"),
            (change(balancer, json!({"hosts[cp-1].state": "draining"})), "`diff`"),
        ] {
            let refusal = call(
                &json!({"op": "diff", "old": side(&response.to_string(), json!({})), "new": side(&document, json!({}))}),
            );
            assert_eq!(errors(&refusal), ["invalid-value"], "{balancer} {cause}");
            assert!(refusal["diagnostics"].to_string().contains(cause), "{balancer} {cause}");
        }
    }
}

#[test]
fn a_removal_passes_over_only_the_faults_of_fields_that_it_does_not_use() {
    for (path, value, is_refused) in [
        ("hosts[cp-1].state", "absnet", true),
        ("hosts[cp-1].address", "192.0.2.300", true),
        ("hosts[cp-1].bindAddress", "here", true),
        ("cluster.endpoint.port", "none", true),
        ("cluster.balancer.lease.duration", "long", false),
        ("cluster.certSANs", "[not a name]", false),
    ] {
        assert_eq!(remove("kube-vip", json!({"set": {path: value}}))["ok"], !is_refused, "{path}");
    }
    assert_eq!(errors(&remove("kube-vip", json!({"host": ""}))), ["invalid-value"]);
}

#[test]
fn any_other_host_can_leave_alone() {
    for balancer in ["haproxy", "nginx", "kube-vip", "keepalived", "hosted", "digitalocean", "external"] {
        for host in ["cp-1", "cp-3", "worker-1"] {
            assert_eq!(errors(&remove(balancer, json!({"host": host}))), [""; 0], "{balancer} {host}");
        }
    }
}

#[test]
fn the_last_holder_cannot_leave_alone() {
    let set = json!({"hosts[cp-2].state": "draining", "hosts[cp-3].state": "draining"});
    let refusal = remove("kube-vip", json!({"host": "cp-1", "set": set}));
    assert_eq!(errors(&refusal), ["unsafe-change"]);
    assert!(refusal["diagnostics"].to_string().contains("make another host able to hold the VIP"));
    assert_eq!(remove("kube-vip", json!({"host": "cp-2", "set": set}))["ok"], true);
}

#[test]
fn a_teardown_repoints_nobody_and_needs_no_api() {
    for (balancer, distribution) in
        [("haproxy", "kubeadm"), ("keepalived", "kubeadm"), ("kube-vip", "k3s"), ("hosted", "kubeadm")]
    {
        let [kept, gone] = [false, true].map(|teardown| {
            let set = json!({"cluster.distribution": distribution, "cluster.endpoint.domain": "api.example"});
            remove(balancer, json!({"teardown": teardown, "set": set}))
        });
        let needs_api =
            |step: &Value| step["target"] == "cluster" || step["for"] == "api" || step.get("server").is_some();
        assert!(list(&kept["plan"]).iter().any(needs_api), "{balancer}");
        assert!(!list(&gone["plan"]).is_empty() && !list(&gone["plan"]).iter().any(needs_api), "{balancer}");
        assert_eq!(gone["interruptions"], json!([]));
    }
}

#[test]
fn a_plan_writes_the_real_password() {
    let response = change("keepalived", json!({"cluster.balancer.authPass": "zq7vrrp"}));
    assert!(content(&response, "keepalived-config").contains("zq7vrrp"));
    assert!(!response["changes"].to_string().contains("zq7vrrp"));
}

#[test]
fn interruptions_stand_above_the_plan() {
    let document = smallest("keepalived");
    let new = side(&document, json!({"cluster.balancer.routerId": 8}));
    let response =
        call(&json!({"op": "diff", "old": side(&document, json!({})), "new": new, "format": "text", "bundle": true}));
    assert!(
        list(&response["interruptions"])
            .iter()
            .all(|gap| gap["clients"] == json!(["outside"]) && gap["step"] == "early-stop-keepalived")
    );
    let printed = text(&response["output"]["stdout"]);
    assert!(
        printed.find("at early-stop-keepalived: clients outside the cluster").unwrap()
            < printed.find("Plan: ").unwrap()
    );
    assert!(response["files"].to_string().contains("Interruptions:"));
    assert_eq!(change("haproxy", json!({"cluster.balancer.type": "nginx"}))["interruptions"], json!([]));
}

#[test]
fn a_host_joins_through_a_server_that_is_in_the_cluster() {
    let unknown = &steps(&render(&smallest("haproxy"), json!({})), "set-hosts-entry")[0];
    assert_eq!(unknown["candidates"], json!(["192.0.2.11:6443", "192.0.2.12:6443", "192.0.2.13:6443"]));

    let node = |name| json!({"metadata": {"name": name, "labels": {"node-role.kubernetes.io/control-plane": ""}}});
    let nodes = json!({"kind": "NodeList", "items": [node("cp-2"), node("cp-3")]});
    let response = run("render", &[("cluster.yaml", &smallest("haproxy"))], json!({"observed": {"nodes": nodes}}));
    assert_eq!(steps(&response, "set-hosts-entry")[0]["address"], "192.0.2.12");
}

#[test]
fn kubeadms_endpoint_leaves_a_server_that_retires() {
    let no_domain =
        |state| side(&smallest("haproxy"), json!({"cluster.endpoint.domain": null, "hosts[cp-1].state": state}));
    let response = call(&json!({"op": "diff", "old": no_domain("active"), "new": no_domain("absent")}));
    assert_eq!(steps(&response, "set-cluster-endpoint")[0]["server"], "https://192.0.2.12:6443");
}

#[test]
fn services_do_not_lose_their_addresses_in_silence() {
    let old = side(&smallest("kube-vip"), json!({"cluster.balancer.env.svc_enable": "true"}));
    let to = |balancer| call(&json!({"op": "diff", "old": old, "new": side(&smallest(balancer), json!({}))}));
    assert_eq!(errors(&to("keepalived")), ["lost-on-takeover"]);
    assert_eq!(to("kube-vip")["ok"], true, "the input gives them up");
    assert_eq!(errors(&remove("kube-vip", json!({"set": old["set"]}))), ["lost-on-takeover"]);
}

#[test]
fn a_takeover_leaves_a_web_server_alone_and_goes_round_a_proxy_that_has_the_port() {
    let files = json!({
        "/etc/nginx/nginx.conf": "http { server { listen 80; } }",
        "/etc/kubekey/haproxy/haproxy.cfg": "listen api\n  bind 127.0.0.1:6443\n  server a 192.0.2.11:6443\n",
        "/etc/kubernetes/manifests/haproxy.yaml": "kind: Pod\nspec:\n  containers: [{name: haproxy, image: haproxy}]\n  volumes: [{name: a, hostPath: {path: /etc/kubekey/haproxy}}]\n",
    });
    let options = json!({"observed": {"files": {"worker-1": files}}, "set": {"cluster.giveUp": ["image"]}});
    let response = run("render", &[("cluster.yaml", &smallest("haproxy"))], options);
    assert!(!response["plan"].to_string().contains("nginx"));
    assert_eq!(steps(&response, "set-kube-proxy-server")[0]["server"], "https://192.0.2.11:6443");
    assert_eq!(response["interruptions"], json!([]));
}
