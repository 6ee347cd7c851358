//! fairlead's own defaults need no warning, and it works out what it would otherwise guess.

use serde_json::json;

use crate::*;

#[test]
fn the_smallest_document_of_each_balancer_and_distribution_is_strictly_right() {
    let schema = call(&json!({"op": "schema"}));
    let balancers = list(&schema["schema"]["$defs"]["Balancer"]["oneOf"]);
    assert!(balancers.len() >= 7);
    for balancer in balancers.iter().map(|variant| text(&variant["properties"]["type"]["const"])) {
        for distribution in ["kubeadm", "k3s", "rke2"] {
            let mut set = json!({"cluster.distribution": distribution});
            let is_local = matches!(balancer, "haproxy" | "nginx");
            if is_local && distribution == "rke2" {
                set["cluster.endpoint.port"] = 8443.into();
            }
            let response = run("render", &[("a.yaml", &smallest(balancer))], json!({"set": set, "strict": true}));
            // These two say what the choice of that balancer means.
            let chosen = [
                (balancer == "nginx").then_some("slow-failover"),
                (is_local && distribution != "kubeadm").then_some("redundant-proxy"),
                // This pair cannot work.
                (balancer == "hosted" && distribution == "rke2").then_some("fixed-port"),
            ];
            assert_eq!(errors(&response), Vec::from_iter(chosen.into_iter().flatten()), "{balancer} on {distribution}");
        }
    }
}

#[test]
fn a_shared_proxy_has_room_for_a_large_cluster() {
    for (workers, connections) in [(1_996, 8_000), (3_000, 16_000), (5_000, 32_000)] {
        let workers: String = (0..workers).map(|at| format!("  - {{name: w-{at}, roles: [worker]}}\n")).collect();
        let response = render(&(smallest("keepalived") + &workers), json!({}));
        assert_eq!(codes(&response), [""; 0]);
        assert!(content(&response, "haproxy-config").contains(&format!("maxconn {connections}\n")));
    }
}

#[test]
fn no_two_vips_of_a_subnet_share_a_router_id_or_have_the_common_one() {
    let id_of = |last: u8| {
        let response = render(&smallest("keepalived"), json!({"cluster.endpoint.address": format!("192.0.2.{last}")}));
        let mut lines = content(&response, "keepalived-config").lines();
        lines.find_map(|line| line.trim().strip_prefix("virtual_router_id ")?.parse::<u8>().ok()).unwrap()
    };
    assert_eq!([1, 50, 51, 52, 254].map(id_of), [1, 50, 255, 52, 254]);
}

#[test]
fn the_distribution_follows_the_version() {
    for (version, folder) in [("v1.34.3+rke2r1", "/var/lib/rancher/rke2/"), ("v1.34.3+k3s1", "/var/lib/rancher/k3s/")] {
        let response = render(&smallest("kube-vip"), json!({"cluster.kubernetesVersion": version}));
        assert!(text(&artifact(&response, "kube-vip-daemonset")["path"]).starts_with(folder));
    }
}

#[test]
fn haproxy_starts_as_root_only_for_a_low_port() {
    for (field, port, as_root) in
        [("endpoint.port", 443, true), ("balancer.healthPort", 81, true), ("endpoint.port", 1024, false)]
    {
        let response = render(&smallest("haproxy"), json!({format!("cluster.{field}"): port}));
        assert_eq!(content(&response, "haproxy-config").contains("\n    uid 99\n"), as_root);
        assert_eq!(content(&response, "haproxy-pod").contains("NET_BIND_SERVICE"), as_root);
    }
    let own_pod =
        "{% extends \"haproxy.yaml\" %}{% block container %}      securityContext: {runAsUser: 99}\n{% endblock %}";
    let response =
        render(&smallest("haproxy"), json!({"cluster.endpoint.port": 443, "templates[\"haproxy.yaml\"]": own_pod}));
    assert!(errors(&response).contains(&"invalid-template"));
}

const INVENTORY: &str = "\
[kube_control_plane]
cp-1 ip=192.0.2.11
cp-2 ip=192.0.2.12
cp-3 ip=192.0.2.13
[kube_node]
worker-1 ip=192.0.2.21
";

#[test]
fn nothing_dials_loopback_where_a_bound_api_server_does_not_listen() {
    let variables = "kube_apiserver_bind_address: \"{{ ip }}\"\nloadbalancer_apiserver_type: haproxy\n";
    let response =
        run("render", &[("a/hosts.ini", INVENTORY), ("a/group_vars/all.yml", variables)], json!({"strict": true}));
    let steps = list(&response["plan"]).iter().filter(|step| step["action"] == "set-kubeconfig-server");
    let servers: Vec<_> = steps.map(|step| (text(&step["hosts"][0]), text(&step["server"]))).collect();
    let own = |at: usize| ["https://192.0.2.11:6443", "https://192.0.2.12:6443", "https://192.0.2.13:6443"][at];
    assert_eq!(servers, [("worker-1", "https://127.0.0.1:6443"), ("cp-1", own(0)), ("cp-2", own(1)), ("cp-3", own(2))]);
    // kube-proxy dials loopback on every node.
    assert_eq!(artifact(&response, "haproxy-pod")["hosts"], json!(["cp-1", "cp-2", "cp-3", "worker-1"]));

    let behind_vip = render(&smallest("kube-vip"), json!({"hosts[cp-1].bindAddress": "192.0.2.11"}));
    assert_eq!(errors(&behind_vip), ["unbound-address"]);
}

#[test]
fn an_encrypted_file_is_not_taken_to_leave_the_default_balancer() {
    let files = |more: &'static str| {
        [
            ("a/hosts.ini", INVENTORY),
            ("a/group_vars/all/vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n6162\n"),
            ("a/group_vars/all/b.yml", more),
        ]
    };
    assert_eq!(errors(&run("render", &files("kube_version: 1.34.3"), json!({}))), ["unresolved-expression"]);
    for (more, set) in
        [("loadbalancer_apiserver_type: haproxy", json!({})), ("a: b", json!({"cluster.balancer.type": "haproxy"}))]
    {
        let response = run("render", &files(more), json!({"set": set}));
        assert_eq!((&response["ok"], &response["balancer"]), (&json!(true), &json!("haproxy")));
    }
}

#[test]
fn a_file_that_looks_like_input_is_not_passed_over_in_a_folder() {
    let cases = [
        ("host:\n  - {name: cp-4, roles: [control-plane]}\n", "unknown-field"),
        ("owner: ops\nHosts:\n  - {name: cp-4, roles: [control-plane]}\n", "unknown-field"),
        ("severty: {slow-failover: error}\n", "unknown-field"),
        ("{apiVersion: fairlead.dev/v1, kind: ControlPlaneBalacer, spec: {}}\n", "unknown-format"),
    ];
    for (slip, code) in cases {
        let response = run("check", &[("a/a.yaml", &smallest("haproxy")), ("a/b.yaml", slip)], json!({}));
        assert!(errors(&response).contains(&code), "{slip}");
    }
    let stray = [("a/hosts.ini", INVENTORY), ("a/group_var/all.yml", "kube_vip_enabled: true\n")];
    assert_eq!(codes(&run("check", &stray, json!({}))), ["ignored-setting"]);
    let unrelated = [("a/a.yaml", &*smallest("haproxy")), ("a/values.yaml", "cluster_name: a\nhosts_file: b\n")];
    assert_eq!(codes(&run("check", &unrelated, json!({}))), [""; 0]);
}

#[test]
fn a_machine_that_something_else_uses_is_never_chosen() {
    let sip = example("sip.yaml");
    let first = of_hosts(&import(&sip), "control-plane", "name")[0].to_owned();
    let machine =
        sip.split("---\n").find(|object| object.contains("BareMetalHost") && object.contains(&first)).unwrap();
    let in_use = sip.replace(machine, &format!("{machine}status: {{provisioning: {{state: provisioned}}}}\n"));
    assert!(!of_hosts(&import(&in_use), "control-plane", "name").contains(&&*first));
}

#[test]
fn kubekeys_kube_vip_keeps_serving_services() {
    for name in ["kubekey.yaml", "kubekey-v4.yaml"] {
        let file = example(name).replace(": haproxy", ": kube-vip");
        let balancer = &import(&file)["document"]["cluster"]["balancer"];
        assert_eq!(balancer["type"], "kube-vip", "{name}");
        assert_eq!([&balancer["env"]["svc_enable"], &balancer["env"]["lb_enable"]], ["true", "true"], "{name}");
    }
}
