//! A node's proxy changes without a new pod, and its servers without a reload.

use serde_json::{Value, json};

use crate::*;

fn settings_id(set: Value, templates: Value) -> Value {
    let response =
        run("render", &[("cluster.yaml", &smallest("haproxy"))], json!({"set": set, "templates": templates}));
    list(&response["plan"]).iter().find(|step| step["action"] == "reload-proxy").unwrap()["settingsId"].clone()
}

#[test]
fn the_settings_id_ignores_the_servers_and_nothing_else() {
    let id = |set| settings_id(set, Value::Null);
    for field in ["hosts[cp-1].state=draining", "hosts[cp-1].state=absent", "hosts[cp-2].address=192.0.2.99"] {
        let (path, value) = field.split_once('=').unwrap();
        assert_eq!(id(json!({path: value})), id(json!({})), "{field}");
    }
    for field in ["balancer.healthCheck.rise=5", "balancer.timeouts.idle=2h", "balancer.healthCheck.path=/livez"] {
        let (path, value) = field.split_once('=').unwrap();
        assert_ne!(id(json!({format!("cluster.{path}"): value})), id(json!({})), "{field}");
    }
    let with_port = |port| id(json!({"cluster.endpoint.port": 7443, "cluster.apiServerPort": port}));
    assert_ne!(with_port(6443), with_port(6444));
}

#[test]
fn servers_in_a_users_own_backend_need_a_reload() {
    let template = json!({"haproxy.cfg": "{% extends 'haproxy.cfg' %}{% block extra %}backend mine\n\
        {% for server in routes[0].servers %}    server {{ server.name }} {{ server.address }}\n{% endfor %}{% endblock %}"});
    let moved = json!({"hosts[cp-2].address": "192.0.2.99"});
    assert_ne!(settings_id(moved, template.clone()), settings_id(json!({}), template));
}

#[test]
fn a_users_pod_with_the_checksum_is_still_replaced() {
    let template = "{% extends 'haproxy.yaml' %}{% block annotations %}    sum: {{ checksum }}\n{% endblock %}";
    let response =
        run("render", &[("cluster.yaml", &smallest("haproxy"))], json!({"templates": {"haproxy.yaml": template}}));
    assert!(content(&response, "haproxy-pod").contains(text(&artifact(&response, "haproxy-config")["sha256"])));
    assert!(!response["plan"].to_string().contains("reload-proxy"));
}

#[test]
fn diff_names_a_reload_only_where_one_is_needed() {
    for (balancer, set, wanted) in [
        ("haproxy", json!({"hosts[cp-1].state": "draining"}), json!([])),
        ("haproxy", json!({"cluster.balancer.timeouts.idle": "2h"}), json!(["haproxy (a reload)"])),
        ("nginx", json!({"hosts[cp-1].state": "draining"}), json!(["nginx (a reload)"])),
        ("haproxy", json!({"cluster.balancer.image": "haproxy:3.3"}), json!(["the haproxy pod"])),
    ] {
        let side = |set| json!({"sources": [{"name": "cluster.yaml", "text": smallest(balancer)}], "set": set});
        let response = call(&json!({"op": "diff", "old": side(json!({})), "new": side(set)}));
        assert_eq!(
            list(&response["restarts"]).iter().map(|restart| restart["what"].clone()).collect::<Value>(),
            wanted
        );
    }
}
