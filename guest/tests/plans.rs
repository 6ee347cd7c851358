//! What plans must do, whatever their exact bytes.

use serde_json::{Value, json};

const HAPROXY: &str = include_str!("../../examples/haproxy.yaml");
const KUBE_VIP: &str = include_str!("../../examples/kube-vip.yaml");
const KUBE_VIP_ON_K3S: &str = include_str!("../../examples/kube-vip-bgp.yaml");
const KEEPALIVED: &str = include_str!("../../examples/keepalived.yaml");
const HOSTED: &str = include_str!("../../examples/hosted.yaml");
const NGINX: &str = include_str!("../../examples/nginx.yaml");
const EXTERNAL: &str = include_str!("../../examples/external.yaml");
const ALL: [&str; 7] = [HAPROXY, NGINX, KUBE_VIP, KUBE_VIP_ON_K3S, KEEPALIVED, HOSTED, EXTERNAL];

fn input(text: &str, set: Value) -> Value {
    json!({"sources": [{"name": "cluster.yaml", "text": text}], "set": set})
}

fn call(op: &str, mut request: Value) -> Value {
    request["op"] = op.into();
    let response: Value = serde_json::from_str(&fairlead::call(request.to_string().as_bytes()).to_json()).unwrap();
    assert_eq!(response["ok"], true, "{:#}", response["diagnostics"]);
    response
}

fn render(text: &str, set: Value) -> Value {
    call("render", input(text, set))
}

fn diff(old: Value, new: Value) -> Value {
    call("diff", json!({"old": old, "new": new}))
}

fn saved(response: &Value) -> Value {
    input(&response.to_string(), json!({}))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn content<'r>(response: &'r Value, id: &str) -> &'r str {
    let artifact = list(&response["artifacts"]).iter().find(|artifact| artifact["id"] == id);
    artifact.unwrap_or_else(|| panic!("no artifact {id}"))["content"].as_str().unwrap()
}

fn steps_on<'r>(response: &'r Value, host: &str) -> Vec<&'r Value> {
    list(&response["plan"]).iter().filter(|step| list(&step["hosts"]).contains(&host.into())).collect()
}

fn fits(step: &Value, fields: &Value) -> bool {
    fields.as_object().unwrap().iter().all(|(key, value)| step[key] == *value)
}

/// Asserts that the host has steps with these fields, in this order.
fn assert_sequence(response: &Value, host: &str, wanted: &[Value]) {
    let mut steps = steps_on(response, host).into_iter();
    for fields in wanted {
        assert!(steps.any(|step| fits(step, fields)), "{host} lacks {fields} at this point of {:#}", response["plan"]);
    }
}

fn has_code(response: &Value, code: &str) -> bool {
    list(&response["diagnostics"]).iter().any(|diagnostic| diagnostic["code"] == code)
}

#[test]
fn a_worker_is_repointed_only_after_its_proxy_answers() {
    let response = render(HAPROXY, json!({}));
    let steps = [
        json!({"phase": "prepare", "action": "set-hosts-entry", "address": "192.0.2.101", "when": "not-joined"}),
        json!({"action": "make-dir", "mode": "0755"}),
        json!({"artifact": "haproxy-config", "mode": "0644"}),
        json!({"artifact": "haproxy-pod"}),
        json!({"for": "api", "url": "https://api.harbour.example:6443/readyz", "connectTo": "127.0.0.1:6443"}),
        json!({"action": "set-hosts-entry", "address": "127.0.0.1"}),
        json!({"action": "set-kubeconfig-server", "server": "https://api.harbour.example:6443"}),
        json!({"service": "kubelet", "retries": 3, "maxParallel": 1, "when": "changed"}),
        json!({"for": "api", "onFailure": "restore"}),
    ];
    assert_sequence(&response, "node-1", &steps);
    assert_eq!(list(&response["plan"]).last().unwrap()["action"], "set-kube-proxy-server");
    assert!(steps_on(&response, "server-1").iter().all(|step| step["artifact"] != "haproxy-pod"));
    assert!(!render(HAPROXY, json!({"cluster.kubeProxy": "none"}))["plan"].to_string().contains("kube-proxy"));
}

#[test]
fn a_new_config_leaves_the_pod_as_it_is() {
    let pod = |set| content(&render(HAPROXY, set), "haproxy-pod").to_owned();
    assert_eq!(pod(json!({})), pod(json!({"hosts[node-1].address": "192.0.2.200", "cluster.name": "other"})));
    assert_eq!(pod(json!({})), pod(json!({"hosts[server-1].address": "192.0.2.200"})));
}

#[test]
fn only_the_init_host_gets_super_admin_and_only_until_it_has_joined() {
    let response = render(KUBE_VIP, json!({}));
    assert!(content(&response, "kube-vip-bootstrap-pod").contains("path: /etc/kubernetes/super-admin.conf"));
    assert!(!content(&response, "kube-vip-pod").contains("super-admin"));
    let steps = [
        json!({"artifact": "kube-vip-bootstrap-pod", "when": "not-joined"}),
        json!({"artifact": "kube-vip-pod", "phase": "joined"}),
    ];
    assert_sequence(&response, "server-1", &steps);
    assert!(
        steps_on(&response, "server-2")
            .iter()
            .all(|step| step["phase"] != "prepare" || !step.to_string().contains("kube-vip"))
    );

    let before_1_29 = render(KUBE_VIP, json!({"cluster.kubernetesVersion": "v1.28.9"}));
    assert_sequence(&before_1_29, "server-1", &[json!({"artifact": "kube-vip-pod", "phase": "prepare"})]);
    for response in [before_1_29, render(KUBE_VIP, json!({"cluster.initHost": null}))] {
        assert!(!response["artifacts"].to_string().contains("super-admin"));
    }
}

#[test]
fn kube_vip_gets_the_one_prefix_variable_that_its_version_reads() {
    for (tag, wanted, unwanted) in [("v0.8.10", "vip_cidr", "vip_subnet"), ("v0.9.0", "vip_subnet", "vip_cidr")] {
        let response = render(KUBE_VIP, json!({"cluster.balancer.image": format!("example.org/kube-vip:{tag}")}));
        let pod = content(&response, "kube-vip-pod");
        assert!(pod.contains(wanted) && !pod.contains(unwanted), "{pod}");
    }
}

#[test]
fn removal_moves_clients_then_stops_the_pod_then_deletes_the_vip() {
    let steps = [
        json!({"action": "set-kubeconfig-server", "server": "https://192.0.2.102:6443"}),
        json!({"action": "remove-file", "path": "/etc/kubernetes/manifests/kube-vip.yaml"}),
        json!({"for": "container-stopped"}),
        json!({"action": "remove-address", "address": "192.0.2.100"}),
    ];
    assert_sequence(&call("remove", input(KUBE_VIP, json!({}))), "server-2", &steps);

    let mut departing = input(KUBE_VIP, json!({}));
    departing["host"] = "node-1".into();
    assert_eq!(call("remove", departing)["plan"], json!([]), "a departing worker must not pull the VIP");
    let own_address = call("remove", input(KUBE_VIP, json!({"cluster.endpoint.address": "192.0.2.102"})));
    assert!(steps_on(&own_address, "server-2").iter().all(|step| step["action"] != "remove-address"));
}

#[test]
fn an_input_differs_neither_from_itself_nor_from_its_saved_response() {
    for text in ALL {
        for old in [input(text, json!({})), saved(&render(text, json!({})))] {
            let response = diff(old, input(text, json!({})));
            assert_eq!((&response["changed"], &response["plan"]), (&json!(false), &json!([])), "{text}");
        }
    }
}

#[test]
fn adding_a_worker_touches_only_it() {
    for text in ALL {
        let mut new = input(text, json!({}));
        new["hosts"] = json!([{"name": "added", "roles": ["worker"]}]);
        let response = diff(input(text, json!({})), new);
        assert!(list(&response["plan"]).iter().all(|step| step["hosts"] == json!(["added"])), "{:#}", response["plan"]);
        assert_eq!(response["restarts"], json!([]));
    }
}

#[test]
fn a_promoted_worker_frees_the_port_before_it_joins_again() {
    let response = diff(input(HAPROXY, json!({})), input(HAPROXY, json!({"hosts[node-1].roles": ["control-plane"]})));
    let steps = [
        json!({"phase": "prepare", "server": "https://192.0.2.101:6443"}),
        json!({"phase": "prepare", "action": "remove-file", "path": "/etc/kubernetes/manifests/haproxy.yaml"}),
        json!({"phase": "prepare", "for": "container-stopped"}),
        json!({"phase": "joined", "server": "https://api.harbour.example:6443"}),
    ];
    assert_sequence(&response, "node-1", &steps);
}

#[test]
fn clients_never_depend_on_a_vip_while_it_changes() {
    for (text, server) in [(KUBE_VIP, "https://192.0.2.101:6443"), (KEEPALIVED, "https://192.0.2.101:9345")] {
        let response = diff(input(text, json!({})), input(text, json!({"cluster.endpoint.address": "192.0.2.99"})));
        assert!(has_code(&response, "endpoint-changed"));
        assert_sequence(
            &response,
            "node-1",
            &[json!({"phase": "prepare", "server": server}), json!({"phase": "joined", "address": "192.0.2.99"})],
        );
        let removal = json!({"phase": "prepare", "action": "remove-address", "address": "192.0.2.100"});
        assert!(list(&response["plan"]).iter().any(|step| fits(step, &removal)));
    }
}

#[test]
fn every_change_of_type_takes_the_old_balancer_away() {
    let kinds = [
        json!({"cluster.balancer.type": "haproxy", "cluster.endpoint.address": null}),
        json!({"cluster.balancer.type": "nginx", "cluster.endpoint.address": null}),
        json!({"cluster.balancer.type": "kube-vip"}),
        json!({"cluster.balancer.type": "keepalived", "cluster.endpoint.port": 8443}),
        json!({"cluster.balancer.type": "external", "cluster.endpoint.address": "203.0.113.1"}),
    ];
    let pairs = kinds.iter().flat_map(|old| kinds.iter().map(move |new| (old, new)));
    for (old, new) in pairs.filter(|(old, new)| old != new) {
        let installed = render(KUBE_VIP, old.clone());
        for old_input in [input(KUBE_VIP, old.clone()), saved(&installed)] {
            let response = diff(old_input, input(KUBE_VIP, new.clone()));
            for file in list(&installed["artifacts"]).iter().filter(|file| file["id"] != "kubeadm-config") {
                let host = file["hosts"][0].as_str().unwrap();
                assert_sequence(&response, host, &[json!({"action": "remove-file", "path": file["path"]})]);
            }
            let ids: std::collections::HashSet<_> = list(&response["plan"]).iter().map(|step| &step["id"]).collect();
            assert_eq!(ids.len(), list(&response["plan"]).len(), "{old} to {new}");
        }
    }
}

#[test]
fn diff_shows_no_password() {
    let with_password = |password| input(KEEPALIVED, json!({"cluster.balancer.authPass": password}));
    let response =
        call("diff", json!({"old": with_password("0ldpass"), "new": with_password("n3wpass"), "format": "text"}));
    assert_eq!(response["changed"], true);
    assert!(!response.to_string().contains("0ldpass") && !response.to_string().contains("n3wpass"));
}

#[test]
fn taking_over_a_host_that_is_already_right_plans_nothing_for_it() {
    let rendered = render(HAPROXY, json!({}));
    let mut request = input(HAPROXY, json!({}));
    request["observed"] = json!({"files": {"node-1": {
        "/etc/fairlead/haproxy/haproxy.cfg": content(&rendered, "haproxy-config"),
        "/etc/kubernetes/manifests/haproxy.yaml": content(&rendered, "haproxy-pod"),
        "/etc/kubernetes/kubelet.conf": "clusters:\n- cluster:\n    server: https://api.harbour.example:6443\n",
        "/etc/hosts": "127.0.0.1 localhost\n127.0.0.1 api.harbour.example\n",
    }}});
    let response = call("render", request.clone());
    assert_eq!(steps_on(&response, "node-1"), Vec::<&Value>::new());
    assert!(!has_code(&response, "lost-on-takeover") && !steps_on(&response, "node-2").is_empty());

    request["observed"]["files"]["node-1"]["/etc/kubernetes/manifests/haproxy.yml"] = "kind: Pod\n".into();
    let response = call("render", request);
    assert_eq!(
        steps_on(&response, "node-1").iter().map(|step| &step["action"]).collect::<Vec<_>>(),
        ["check-state", "remove-file"]
    );
}

#[test]
fn a_fault_in_a_set_value_is_not_blamed_on_the_file() {
    let text = include_str!("../../examples/haproxy.yaml");
    let mut request = input(text, json!({"cluster.balancer.type": "kubevip"}));
    request["op"] = "check".into();
    let [diagnostic] = &*fairlead::call(request.to_string().as_bytes()).diagnostics else { panic!("one fault") };
    assert!(diagnostic.path == "cluster.balancer.type" && diagnostic.location.is_none());
}
