//! With `localProxy`, no node depends on the shared address.

use serde_json::{Value, json};

use crate::*;

const LOOPBACK: &str = "https://127.0.0.1:6443";
const SHARED: [&str; 4] = ["kube-vip", "keepalived", "hosted", "external"];

fn on(more: Value) -> Value {
    let mut set = json!({"cluster.balancer.localProxy": true, "cluster.endpoint.domain": "api.example"});
    set.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    set
}

fn change(balancer: &str, old: Value, new: Value) -> Value {
    let response =
        call(&json!({"op": "diff", "old": side(&smallest(balancer), old), "new": side(&smallest(balancer), new)}));
    assert_eq!(errors(&response), [""; 0], "{balancer}");
    response
}

/// The servers that the steps of one action give a host, in order.
fn servers_set(response: &Value, action: &str, host: &str) -> Vec<String> {
    let is_its =
        |step: &Value| list(&step["hosts"]).contains(&json!(host)) && !step["path"].to_string().contains("admin");
    steps(response, action).into_iter().filter(is_its).map(|step| text(&step["server"]).into()).collect()
}

#[test]
fn nodes_dial_their_own_proxy_and_all_others_the_balancer() {
    for balancer in SHARED {
        let response = render(&smallest(balancer), on(json!({})));
        assert_eq!(servers_set(&response, "set-kubeconfig-server", "worker-1"), [LOOPBACK], "{balancer}");
        assert_eq!(servers_set(&response, "set-kubeconfig-server", "cp-2"), ["https://192.0.2.12:6443"], "{balancer}");
        assert_eq!(artifact(&response, "local-haproxy-pod")["hosts"], json!(["worker-1"]));
        assert!(list(&response["endpoint"]["certSANs"]).contains(&json!("127.0.0.1")));
        for dial in list(&response["installed"]["clients"]) {
            let wanted = if dial["client"] == "kube-proxy" { &json!(LOOPBACK) } else { &response["endpoint"]["url"] };
            assert_eq!(&dial["url"], wanted, "{balancer} {dial}");
        }
    }
}

#[test]
fn a_worker_that_holds_the_vip_has_one_proxy() {
    let set = on(json!({"hosts[worker-1].roles": ["worker", "balancer"]}));
    let response = render(&smallest("keepalived"), set);
    assert!(content(&response, "haproxy-config").contains("frontend local\n    bind 127.0.0.1:6443\n"));
    assert!(!response["artifacts"].to_string().contains("local-haproxy"));
}

#[test]
fn turning_it_on_gives_the_certificates_the_name_first_and_cuts_nobody_off() {
    for balancer in SHARED {
        let off = json!({"cluster.endpoint.domain": "api.example", "cluster.balancer.localProxy": false});
        let response = change(balancer, off.clone(), on(json!({})));
        assert_eq!(response["runs"][0]["task"], "reissue-certificates", "{balancer}");
        assert_eq!(servers_set(&response, "set-kubeconfig-server", "worker-1"), [LOOPBACK], "{balancer}");
        let back = change(balancer, on(json!({})), off);
        assert_eq!(servers_set(&back, "set-kube-proxy-server", "cp-1"), [text(&back["endpoint"]["url"])], "{balancer}");
        // kube-vip gets another lease, and so a new pod.
        let gaps = [&response, &back].map(|plan| list(&plan["interruptions"]).len());
        assert_eq!(gaps, [usize::from(balancer == "kube-vip"); 2], "{balancer}");
    }
}

#[test]
fn a_new_election_leaves_the_nodes_where_they_are() {
    let response = change("keepalived", on(json!({})), on(json!({"cluster.balancer.routerId": 9})));
    assert_eq!(steps(&response, "stop-service").len(), 1);
    assert!(list(&response["plan"]).iter().all(|step| !list(&step["hosts"]).contains(&json!("worker-1"))));
    assert_eq!(steps(&response, "set-kube-proxy-server"), [json!(null); 0]);
    assert!(list(&response["interruptions"]).iter().all(|gap| gap["clients"] == json!(["outside"])));
}

#[test]
fn removing_it_from_somebody_elses_balancer_sends_the_nodes_back_there() {
    let response = run("remove", &[("cluster.yaml", &smallest("external"))], json!({"set": on(json!({}))}));
    assert_eq!(servers_set(&response, "set-kubeconfig-server", "worker-1"), ["https://api.example:6443"]);
    assert_eq!(servers_set(&response, "set-kube-proxy-server", "cp-1"), ["https://api.example:6443"]);
    assert!(
        steps(&response, "remove-file").iter().any(|step| step["path"] == "/etc/kubernetes/manifests/haproxy.yaml")
    );
    assert_eq!(servers_set(&response, "set-cluster-endpoint", "cp-1"), ["https://api.example:6443"]);
}

#[test]
fn the_entries_of_a_hosts_file_that_are_not_fairleads_stay() {
    for server in ["localhost", "api.example"] {
        let kubeconfig = json!({"clusters": [{"name": "a", "cluster": {"server": format!("https://{server}:6443")}}]});
        let files = json!({
            "/etc/kubernetes/kubelet.conf": kubeconfig.to_string(),
            "/etc/hosts": "127.0.0.1 localhost\n198.51.100.5 api.example\n",
        });
        let more = json!({"set": on(json!({})), "observed": {"files": {"worker-1": files}}});
        let response = run("render", &[("cluster.yaml", &smallest("external"))], more);
        assert_eq!(servers_set(&response, "set-kubeconfig-server", "worker-1"), [LOOPBACK]);
        assert_eq!(steps(&response, "remove-hosts-entry"), [json!(null); 0], "{server}");
    }
}

#[test]
fn it_needs_the_servers_addresses_and_an_endpoint_and_adds_nothing_to_k3s() {
    let errors_with = |set| errors(&render(&smallest("external"), on(set))).join(" ");
    assert_eq!(errors_with(json!({"hosts[cp-1].address": ""})), "missing-static-assignment");
    assert_eq!(errors_with(json!({"cluster.endpoint.domain": ""})), "incomplete-endpoint");
    assert_eq!(errors(&render(&smallest("haproxy"), on(json!({})))), ["unknown-field"]);
    let [with, without] = [true, false].map(|is_on| {
        render(&smallest("kube-vip"), json!({"cluster.distribution": "k3s", "cluster.balancer.localProxy": is_on}))
    });
    assert_eq!((&with["artifacts"], &with["plan"]), (&without["artifacts"], &without["plan"]));
    assert!(codes(&with).contains(&"redundant-proxy"));
}

#[test]
fn its_settings_are_judged_in_their_own_place() {
    let settings = json!({"timeouts": {"idle": "30s"}, "healthPort": 10250, "type": "nginx", "metricsPort": 9000});
    let response = render(&smallest("keepalived"), json!({"cluster.balancer.localProxySettings": settings}));
    let fields = list(&response["diagnostics"]).iter().map(|found| text(&found["path"]));
    let mut fields: Vec<_> =
        fields.filter_map(|path| path.strip_prefix("cluster.balancer.localProxySettings.")).collect();
    fields.sort();
    assert_eq!(fields, ["healthPort", "metricsPort", "timeouts.idle", "type"]);
}

#[test]
fn only_a_vip_that_no_node_needs_gets_the_short_lease() {
    let duration = |set| {
        let response = render(&smallest("kube-vip"), set);
        content(&response, "kube-vip-pod")
            .split("vip_leaseduration")
            .nth(1)
            .unwrap()
            .split('"')
            .nth(1)
            .unwrap()
            .to_owned()
    };
    let partly_stated = on(json!({"cluster.balancer.lease.retryPeriod": 2}));
    assert_eq!([json!({}), on(json!({})), partly_stated].map(duration), ["15", "5", "15"]);
}
