//! Nothing that a controller needs is only in a message.

use serde_json::{Value, json};

use crate::*;

fn found<'r>(response: &'r Value, code: &str) -> &'r Value {
    let mut all = list(&response["diagnostics"]).iter();
    all.find(|it| it["code"] == code).unwrap_or_else(|| panic!("no {code}: {:#}", response["diagnostics"]))
}

fn with_listing(op: &str, listing: Value, set: Value) -> Value {
    let document = "cluster: {balancer: {type: digitalocean, name: api, region: fra1, dropletTag: prod}}";
    run(op, &[("a.yaml", document)], json!({"observed": {"digitalocean": listing}, "set": set}))
}

fn listed(name: &str, id: usize) -> Value {
    let rule = json!({"entry_port": 6443, "entry_protocol": "tcp", "target_port": 6443, "target_protocol": "tcp"});
    json!({
        "id": format!("4de7ac8b-495b-4884-9a69-{id:012}"), "name": name, "tag": name.replace("api", "prod"), "status": "active",
        "ip": "203.0.113.7", "region": {"slug": "fra1"}, "size_unit": 1, "forwarding_rules": [rule],
    })
}

#[test]
fn the_provider_s_balancer_is_data_for_check_too() {
    for op in ["check", "render"] {
        let response = with_listing(op, json!([listed("api", 1)]), json!({"cluster.balancer.sizeUnit": 2}));
        let wanted = json!({"status": "active", "drift": ["sizeUnit"], "id": "4de7ac8b-495b-4884-9a69-000000000001"});
        assert_eq!(response["provider"], wanted, "{op}: {:#}", response["diagnostics"]);
        assert_eq!(with_listing(op, json!([]), json!({}))["provider"], json!({"status": "absent", "drift": []}));
    }
}

#[test]
fn a_plain_list_that_may_be_one_page_creates_nothing() {
    let others = |count| (0..count).map(|at| listed(&format!("other-{at}"), at)).collect::<Value>();
    assert_eq!(steps(&with_listing("render", others(19), json!({})), "http-request").len(), 1);
    for listing in [others(20), json!([{"id": "unauthorized", "message": "no"}])] {
        let response = with_listing("render", listing, json!({}));
        assert_eq!(
            (errors(&response), &response["provider"]["status"]),
            (vec!["incomplete-listing"], &json!("unknown"))
        );
    }
}

#[test]
fn images_are_those_in_the_output() {
    let sidecar = "{% extends 'kube-vip.yaml' %}{% block spec %}\n  initContainers: [{name: a, image: 'example.org/a:1'}]\n{% endblock %}";
    for (balancer, set, count) in [
        ("haproxy", json!({}), 1),
        ("keepalived", json!({}), 0),
        ("hosted", json!({"cluster.imageRegistry": "mirror.example"}), 1),
        ("kube-vip", json!({"cluster.distribution": "k3s"}), 1),
        ("kube-vip", json!({"cluster.balancer.localProxy": true}), 2),
        ("kube-vip", json!({"templates": {"kube-vip.yaml": sidecar}}), 2),
    ] {
        let response = render(&smallest(balancer), set);
        assert_eq!((errors(&response), list(&response["images"]).len()), (vec![], count), "{balancer}");
        assert!(list(&response["images"]).iter().all(|image| response["artifacts"].to_string().contains(text(image))));
    }
}

#[test]
fn an_artifact_says_when_it_is_needed() {
    let when = |response: &Value, id| json!([artifact(response, id)["when"], artifact(response, id)["earlyHosts"]]);
    let new = render(&smallest("kube-vip"), json!({"cluster.initHost": "cp-1"}));
    assert_eq!(when(&new, "kube-vip-bootstrap-pod"), json!(["during-init", null]));
    assert_eq!(when(&new, "kube-vip-pod"), json!(["after-join", null]));
    assert_eq!(when(&new, "kubeadm-config"), json!(["before-join", null]));
    let old =
        render(&smallest("kube-vip"), json!({"cluster.initHost": "cp-1", "cluster.kubernetesVersion": "v1.28.4"}));
    assert_eq!(when(&old, "kube-vip-pod"), json!(["after-join", ["cp-1"]]));
}

#[test]
fn a_diagnostic_has_all_its_hosts() {
    let hosts = |set, code| found(&render(&smallest("kube-vip"), set), code)["hosts"].clone();
    assert_eq!(hosts(json!({"hosts[cp-2].address": "192.0.2.300"}), "invalid-value"), json!(["cp-2"]));
    assert_eq!(hosts(json!({"hosts[cp-2].roles": null}), "missing-field"), json!(["cp-2"]));
    assert_eq!(hosts(json!({"hosts[cp-2].address": "192.0.2.11/24"}), "duplicate-address"), json!(["cp-2", "cp-1"]));
    assert_eq!(
        hosts(json!({"cluster.endpoint.address": "192.0.3.10"}), "vip-outside-subnet"),
        json!(["cp-1", "cp-2", "cp-3"])
    );

    let many: Value = (0..500).map(|at| json!({"name": format!("w{at}"), "roles": ["worker"]})).collect();
    let policy = json!({"rules": [{"code": "racked", "for": "host", "assert": "'rack' in host.labels"}]});
    let response = call(&json!({"op": "check", "hosts": many, "policy": policy}));
    assert_eq!(list(&response["diagnostics"]).iter().flat_map(|it| list(&it["hosts"])).count(), 500);
}

#[test]
fn a_path_has_the_index_of_the_list_that_the_value_is_in() {
    let site =
        "hosts: [{name: bastion, roles: []}, {name: cp-2, roles: [control-plane], address: 192.0.2.12, state: odd}]";
    let hosts =
        json!([{"name": "cp-2", "interface": "a b"}, {"name": "cp-1", "roles": ["control-plane"], "address": "x"}]);
    let response = run("check", &[("site.yaml", site)], json!({"hosts": hosts}));
    let mut places: Vec<_> = list(&response["diagnostics"]).iter().filter(|it| it["code"] == "invalid-value").collect();
    places.sort_by_key(|it| text(&it["path"]));
    let wanted = [("hosts[0].interface", "cp-2"), ("hosts[1].address", "cp-1"), ("hosts[1].state", "cp-2")];
    assert_eq!(places.iter().map(|it| (text(&it["path"]), text(&it["host"]))).collect::<Vec<_>>(), wanted);
    assert!(places.iter().all(|it| text(&it["message"]).contains(text(&it["path"]))));
}

#[test]
fn a_diagnostic_names_the_field_of_the_caller_s_object() {
    let response = import(&edited(&example("sip.yaml"), "nodePort: 30001", "nodePort: 99999"));
    let wanted = json!({
        "apiVersion": "airship.airshipit.org/v1", "kind": "SIPCluster", "namespace": "tenants", "name": "tenant-a",
        "path": "spec.services.loadBalancerControlPlane[0].nodePort",
    });
    assert_eq!(found(&response, "invalid-value")["object"], wanted);
}
