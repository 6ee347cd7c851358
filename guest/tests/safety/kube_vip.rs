//! What kube-vip cannot run with is refused, and its plans prove each host's own pod.

use serde_json::{Value, json};

use crate::*;

fn with(settings: Value) -> Value {
    render(&smallest("kube-vip"), json!({"cluster.balancer": settings}))
}

#[test]
fn a_value_that_it_cannot_parse_or_that_fits_one_host_is_an_error() {
    for (name, value, wanted) in [
        ("svc_enable", "yes", &["invalid-variable"][..]),
        ("svc_enable", "tRuE", &["invalid-variable"]),
        ("svc_enable", "T", &[]),
        ("vip_arpRate", "3s", &["invalid-variable"]),
        ("lb_port", "70000", &["invalid-variable"]),
        ("health_check_port", "80", &["invalid-variable"]),
        ("of_a_later_release", "yes", &[]),
        ("vip_nodename", "cp-1", &["conflicting-variable"]),
        ("bgp_sourceip", "192.0.2.11", &["conflicting-variable"]),
    ] {
        assert_eq!(errors(&with(json!({"type": "kube-vip", "env": {name: value}}))), wanted, "{name}={value}");
    }
}

#[test]
fn a_release_is_refused_only_in_the_mode_that_it_breaks() {
    let is_refused = |document: &str, tag: &str, set: Value| {
        let response =
            render(&edited(document, "type: kube-vip", &format!("type: kube-vip, image: 'kube-vip:{tag}'")), set);
        errors(&response) == ["broken-version"]
    };
    let ipv4 = smallest("kube-vip");
    let ipv6 = ipv4.replace("192.0.2.", "2001:db8::").replace("/24", "/64");
    let bgp =
        json!({"cluster.balancer.mode": "bgp", "cluster.balancer.bgp.peers": [{"address": "192.0.2.1", "as": 65001}]});
    let balancing = json!({"cluster.balancer.env.lb_enable": "true"});
    for (document, set, broken, mended) in [
        (&ipv4, json!({}), "v1.2.2", "v1.2.3"),
        (&ipv6, json!({}), "v0.9.2", "v1.0.0"),
        (&ipv4, bgp, "v0.6.0", "v0.6.1"),
        (&ipv4, balancing.clone(), "v0.7.0", "v0.7.1"),
        (&ipv4, balancing, "v0.8.5", "v0.8.6"),
    ] {
        assert!(is_refused(document, broken, set.clone()) && !is_refused(document, mended, set), "{broken}");
        assert_eq!(is_refused(&ipv4, broken, json!({})), broken == "v1.2.2", "{broken}");
    }
    assert!(!is_refused(&ipv4, "v1.2.2", json!({"cluster.distribution": "k3s"})));
}

#[test]
fn a_vip_that_no_peer_can_learn_is_an_error() {
    let mut settings =
        json!({"type": "kube-vip", "mode": "bgp", "bgp": {"peers": [{"address": "2001:db8::1", "as": 65001}]}});
    assert_eq!(errors(&with(settings.clone())), ["invalid-bgp-peer"]);
    settings["env"] = json!({"mpbgp_nexthop": "auto_sourceif", "bgp_sourceif": "eth0"});
    assert_eq!(errors(&with(settings)), [""; 0]);
}

/// As `generatePodSpec` does, in kube-vip's pkg/kubevip/config_generator.go.
#[test]
fn masquerading_gets_a_privileged_pod_with_iptables() {
    for (distribution, id) in [("kubeadm", "kube-vip-pod"), ("k3s", "kube-vip-daemonset")] {
        for (method, masquerades) in [("masquerade", true), ("local", false)] {
            let set = json!({"cluster.distribution": distribution, "cluster.balancer.env.lb_fwdmethod": method});
            let pod = content(&render(&smallest("kube-vip"), set), id).to_owned();
            assert_eq!([pod.contains("privileged: true"), pod.contains("/kube-vip-iptables:")], [masquerades; 2]);
        }
    }
}

#[test]
fn with_no_init_host_a_new_server_waits_for_the_cluster() {
    let waits = |set| steps(&render(&smallest("kube-vip"), set), "answer");
    let wait = &waits(json!({}))[0];
    assert_eq!([&wait["url"], &wait["phase"], &wait["when"]], ["https://192.0.2.10:6443", "prepare", "not-joined"]);
    assert!(waits(json!({"cluster.initHost": "cp-1"})).is_empty());
}

#[test]
fn each_host_waits_for_the_very_pod_that_it_was_given() {
    let response = render(&smallest("kube-vip"), json!({"hosts[cp-2].interface": "eth1"}));
    let waits = steps(&response, "container-running");
    assert_eq!((waits.len(), steps(&response, "check-interface").len()), (2, 2));
    for wait in waits {
        let pod = artifact(&response, text(&wait["restoreSteps"][0]).trim_start_matches("write-"));
        assert!(text(&pod["content"]).contains(text(&wait["manifestId"])) && pod["hosts"] == wait["hosts"]);
    }
}

/// kubeadm does the same from 1.33, with `ControlPlaneKubeletLocalMode`.
#[test]
fn a_servers_kubelet_stays_with_its_own_api_server() {
    for (op, balancer) in [("render", "kube-vip"), ("render", "keepalived"), ("remove", "kube-vip")] {
        let response = run(op, &[("cluster.yaml", &smallest(balancer))], json!({}));
        let mut moves = steps(&response, "set-kubeconfig-server");
        moves.retain(|step| step["path"] == "/etc/kubernetes/kubelet.conf");
        let of_second: Vec<_> = moves.iter().filter(|step| list(&step["hosts"]).contains(&json!("cp-2"))).collect();
        assert_eq!((of_second.len(), text(&of_second[0]["server"])), (1, "https://192.0.2.12:6443"), "{op} {balancer}");
    }
}
