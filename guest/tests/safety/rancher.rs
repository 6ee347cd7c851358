//! k3s and RKE2 have not been run, so each test names the place in their source that it follows.

use serde_json::{Value, json};

use crate::*;

fn on(distribution: &str, op: &str, balancer: &str, mut set: Value) -> Value {
    set["cluster.distribution"] = distribution.into();
    run(op, &[("cluster.yaml", &smallest(balancer))], json!({"set": set}))
}

fn position(response: &Value, id: &str) -> usize {
    list(&response["plan"]).iter().position(|step| step["id"] == id).unwrap_or_else(|| panic!("no step {id}"))
}

/// `Setup` in k3s's pkg/agent/tunnel/tunnel.go replaces a server on loopback by a real one. At the next start,
/// `updateConfig` in pkg/agent/loadbalancer/config.go therefore passes over the saved servers, and the agent waits for
/// a static pod that only its own kubelet can start.
#[test]
fn an_agent_never_needs_its_nodes_proxy_to_start() {
    for (distribution, server) in [("k3s", "https://192.0.2.11:6443"), ("rke2", "https://192.0.2.11:9345")] {
        for mut set in
            [json!({}), json!({"cluster.balancer.dial": "loopback"}), json!({"cluster.endpoint.domain": null})]
        {
            set["cluster.endpoint.port"] = 8443.into();
            let response = on(distribution, "render", "haproxy", set);
            let [set_server] = &steps(&response, "set-agent-server")[..] else { panic!("one step") };
            assert_eq!((text(&set_server["server"]), &set_server["hosts"]), (server, &json!(["worker-1"])));
            assert!(position(&response, "wait-for-server") < position(&response, "client-server"));
            assert!(text(&artifact(&response, "haproxy-pod")["path"]).ends_with("/agent/pod-manifests/haproxy.yaml"));
        }
    }
}

/// The units and their variables: `setup_env` in k3s's install.sh, and rke2's bundle/lib/systemd/system. Both units are
/// `Type=notify`, so a restart ends only once the agent has reached a server.
#[test]
fn an_agent_is_restarted_under_its_installers_name() {
    for (distribution, service, variable) in [("k3s", "k3s-agent", "K3S_URL"), ("rke2", "rke2-agent", "RKE2_URL")] {
        let response = on(distribution, "render", "kube-vip", json!({}));
        assert_eq!(steps(&response, "set-agent-server")[0]["variable"], variable);
        let restart = &response["plan"][position(&response, "restart-client")];
        assert_eq!([&restart["service"], &restart["onFailure"]], [service, "restore"]);
    }
}

/// `deploy` in k3s's pkg/deploy/controller.go skips a file whose checksum its Addon holds, and `basename` names that.
#[test]
fn a_removal_deletes_the_addon_of_each_file() {
    let set = json!({"cluster.balancer.env.api_token": "not-for-everybody"});
    let installed = on("k3s", "render", "kube-vip", set.clone());
    let external = json!({"cluster.distribution": "k3s", "cluster.endpoint.domain": "api.example"});
    let replaced = call(&json!({
        "op": "diff",
        "old": {"sources": [{"name": "saved.json", "text": installed.to_string()}]},
        "new": {"sources": [{"name": "cluster.yaml", "text": smallest("external")}], "set": external},
    }));
    for response in [on("k3s", "remove", "kube-vip", set), replaced] {
        let delete = &steps(&response, "delete")[0];
        let addons = list(&delete["objects"]).iter().filter(|object| object["kind"] == "Addon");
        let mut names: Vec<_> = addons.map(|addon| text(&addon["name"])).collect();
        names.sort_unstable();
        assert_eq!(names, ["kube-vip", "kube-vip-rbac", "kube-vip-secret"]);
    }
}

/// `start` in the same file looks at the folder every 15 s, and reports to nobody what came of it.
#[test]
fn a_daemon_set_must_roll_out_or_its_old_file_comes_back() {
    let response = on("k3s", "render", "kube-vip", json!({}));
    let (wait, manifest) = (&steps(&response, "rollout")[0], content(&response, "kube-vip-daemonset"));
    assert!(manifest.contains(text(&wait["manifestId"])) && manifest.contains("minReadySeconds"));
    assert!(list(&wait["restoreSteps"]).contains(&json!("write-kube-vip-daemonset")));
}

/// `readConfigFile` in k3s's pkg/configfilearg/parser.go takes the drop-ins by name, and a key without `+` replaces
/// the list. `newListener` in pkg/cluster/https.go takes the names once, and `tls-san-security` refuses all others.
#[test]
fn servers_restart_one_at_a_time_for_a_new_name() {
    for (distribution, service) in [("k3s", "k3s"), ("rke2", "rke2-server")] {
        let response = on(distribution, "render", "kube-vip", json!({}));
        let name = text(&artifact(&response, "tls-san-config")["path"]).rsplit('/').next().unwrap();
        assert!(["50-rancher.yaml", "99-site.yaml", "site.yaml"].iter().all(|other| name > *other));

        let restart = &response["plan"][position(&response, "restart-server")];
        assert_eq!((text(&restart["service"]), &restart["maxParallel"]), (service, &json!(1)));
        assert_eq!(restart["changedSteps"], json!(["write-tls-san-config"]));
        assert_eq!(restart["unlessServing"]["names"], json!(["192.0.2.10"]));
        // No server asks at the VIP while another may hold it without the name.
        let at_vip = steps(&response, "api").into_iter().filter(|wait| wait["connectTo"] != "127.0.0.1:6443");
        assert!(at_vip.clone().all(|wait| wait["hosts"] == json!(["worker-1"]) || wait["phase"] == "finish"));
        assert!(at_vip.clone().any(|wait| wait["phase"] == "finish"));
    }
}

/// `Set` in rke2's pkg/cli/defaults/defaults.go fixes both ports. `SetAPIServerPort` in k3s's
/// pkg/agent/proxy/apiproxy.go puts 6443 in place of the port of the agent's URL.
#[test]
fn rke2_gets_both_of_its_ports_or_is_refused() {
    assert_eq!(errors(&on("rke2", "render", "hosted", json!({}))), ["fixed-port"]);
    assert_eq!(errors(&on("rke2", "render", "keepalived", json!({"cluster.apiServerPort": 7443}))), ["fixed-port"]);

    let own_host = on("rke2", "render", "keepalived", json!({"hosts[worker-1].roles": ["balancer"]}));
    for port in [8443, 6443, 9345] {
        assert!(content(&own_host, "haproxy-config").contains(&format!("bind 0.0.0.0:{port}\n")), "{port}");
    }

    let created = on("rke2", "render", "digitalocean", json!({}));
    let body: Value = serde_json::from_str(content(&created, "create-balancer")).unwrap();
    let ports = list(&body["forwarding_rules"]).iter().map(|rule| json!([rule["entry_port"], rule["target_port"]]));
    assert_eq!(Value::from_iter(ports), json!([[443, 6443], [6443, 6443], [9345, 9345]]));
    let only_api = json!({"cluster.balancer.forwardingRules": [{"entryProtocol": "tcp", "entryPort": 6443}]});
    assert_eq!(errors(&on("rke2", "render", "digitalocean", only_api)), ["unreachable-api"]);
}

/// Uninstalling leaves a server in etcd (k3s#4865). Deleting its Node takes it out, while there is a quorum (k3s#3513).
#[test]
fn a_retired_server_leaves_etcd_before_it_is_wiped() {
    let response = on("k3s", "render", "kube-vip", json!({"hosts[cp-3].state": "absent"}));
    let tasks: Vec<_> = list(&response["runs"]).iter().filter_map(|run| run["task"].as_str()).collect();
    assert_eq!(tasks[tasks.len() - 2..], ["delete-nodes", "reset"]);
}

/// Anonymous access is off in k3s's pkg/daemons/control/server.go, and in kops's pkg/model/components/apiserver.go.
/// k3s's pkg/server/handlers/router.go serves `/ping` to anybody.
#[test]
fn a_providers_check_must_not_need_credentials() {
    let checking = |path: &str, mut set: Value| {
        set["cluster.balancer.healthCheck"] = json!({"protocol": "https", "path": path});
        errors(&render(&smallest("digitalocean"), set)) == ["check-needs-credentials"]
    };
    let k3s = json!({"cluster.distribution": "k3s"});
    let mut kops = json!({"cluster.balancer.dropletTag": "KubernetesCluster-Master:prod"});
    assert!(checking("/readyz", k3s.clone()) && checking("/readyz", kops.clone()));
    kops["cluster.anonymousAuth"] = true.into();
    assert!(!checking("/ping", k3s) && !checking("/readyz", kops) && !checking("/readyz", json!({})));
}
