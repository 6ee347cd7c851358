//! A provider's balancer keeps what the input does not state, and none is made on a guess.

use serde_json::{Value, json};

use crate::*;

fn rule(entry: u16, target: u16) -> Value {
    json!({"entry_protocol": "tcp", "entry_port": entry, "target_protocol": "tcp", "target_port": target})
}

fn live(rules: &[Value]) -> Value {
    json!({
        "id": "id-1", "name": "api", "tag": "prod", "region": {"slug": "fra1"}, "status": "active", "ip": "203.0.113.9",
        "forwarding_rules": rules,
        "health_check": {
            "protocol": "https", "port": 6443, "path": "/readyz", "check_interval_seconds": 7,
            "response_timeout_seconds": 4, "unhealthy_threshold": 3, "healthy_threshold": 4,
        },
    })
}

/// The document holds an empty listing of its own.
fn against(balancer: &Value, set: Value) -> Value {
    let listing = json!({"load_balancers": [balancer]}).to_string();
    run("render", &[("list.json", &listing), ("a.yaml", &smallest("digitalocean"))], json!({"set": set}))
}

fn body(response: &Value, id: &str) -> Value {
    serde_json::from_str(content(response, id)).unwrap()
}

#[test]
fn what_is_not_stated_keeps_its_live_value() {
    let balancer = live(&[rule(443, 30443), rule(6443, 6443), rule(8132, 8132)]);
    let settled = against(&balancer, json!({}));
    assert_eq!((&settled["plan"], &settled["endpoint"]["url"]), (&json!([]), &json!("https://203.0.113.9:6443")));

    let update = body(&against(&balancer, json!({"cluster.balancer.healthCheck.fall": 2})), "update-balancer");
    let mut check = balancer["health_check"].clone();
    check["unhealthy_threshold"] = 2.into();
    assert_eq!((&update["forwarding_rules"], &update["health_check"]), (&balancer["forwarding_rules"], &check));
}

#[test]
fn a_live_rule_is_not_overwritten_to_make_room_for_the_api() {
    assert_eq!(errors(&against(&live(&[rule(443, 30443)]), json!({}))), ["unreachable-api"]);
    let added = body(&against(&live(&[rule(8132, 8132)]), json!({})), "update-balancer");
    assert_eq!(
        list(&added["forwarding_rules"]).iter().map(|rule| &rule["entry_port"]).collect::<Vec<_>>(),
        [8132, 443]
    );
}

#[test]
fn a_new_balancer_opens_kops_ports_only_for_kops() {
    for (tag, ports) in
        [("prod", json!([[443, 6443]])), ("KubernetesCluster-Master:prod", json!([[443, 443], [80, 80], [3988, 3988]]))]
    {
        let created =
            body(&render(&smallest("digitalocean"), json!({"cluster.balancer.dropletTag": tag})), "create-balancer");
        let pair = |rule: &Value| json!([rule["entry_port"], rule["target_port"]]);
        assert_eq!(list(&created["forwarding_rules"]).iter().map(pair).collect::<Value>(), ports);
    }
}

#[test]
fn nothing_is_made_that_a_kops_file_does_not_ask_for() {
    const EMPTY: (&str, &str) = ("list.json", r#"{"load_balancers": []}"#);
    let kops = |spec: &str| {
        let rest = "cloudProvider: digitalocean, subnets: [{region: fra1}]";
        format!(
            "{{apiVersion: kops.k8s.io/v1alpha2, kind: Cluster, metadata: {{name: a.example}}, spec: {{{rest}, {spec}}}}}"
        )
    };
    let cases = [
        (
            "api: {loadBalancer: {type: Public}}, kubernetesApiAccess: [198.51.100.0/24]",
            json!({"cluster.balancer.allowedClients": ["198.51.100.0/24"]}),
        ),
        (
            "api: {loadBalancer: {type: Public}}, networkCIDR: 10.1.0.0/16",
            json!({"cluster.balancer.vpcId": "00000000-0000-4000-8000-000000000000"}),
        ),
        ("api: {dns: {}}", json!({"cluster.balancer.requiredToCreate": null})),
    ];
    for (spec, cure) in cases {
        let imported = import(&kops(spec))["document"].to_string();
        for file in [kops(spec), imported] {
            assert_eq!(errors(&run("render", &[("a.yaml", &file), EMPTY], json!({}))), ["unstated-setting"], "{file}");
            assert_eq!(run("render", &[("a.yaml", &file)], json!({}))["plan"][0]["id"], "list-balancers");
            assert_eq!(run("render", &[("a.yaml", &file), EMPTY], json!({"set": cure}))["plan"][0]["method"], "POST");
        }
    }
}

#[test]
fn two_listings_of_equal_standing_are_a_conflict() {
    let other = json!({"observed": {"digitalocean": {"load_balancers": [live(&[])]}}}).to_string();
    let response = run("render", &[("b.json", &other), ("a.yaml", &smallest("digitalocean"))], json!({}));
    assert_eq!(errors(&response), ["invalid-value"]);
}
