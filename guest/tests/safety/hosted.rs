//! A hosted balancer needs no Metal3.

use serde_json::{Value, json};

use crate::*;

fn plain(balancer: &str) -> String {
    format!(
        "cluster: {{name: a, endpoint: {{address: 198.51.100.10}}, balancer: {{type: hosted, {balancer}}}}}\n{HOSTS}"
    )
}

fn labelled(response: &Value) -> Vec<String> {
    let objects = steps(response, "label").into_iter().flat_map(|step| list(&step["objects"]).to_vec());
    objects.map(|object| text(&object["name"]).into()).collect()
}

#[test]
fn a_plain_address_is_enough_unless_the_host_is_a_bare_metal_host() {
    let document = plain("nodePort: 30001, workerPorts: [30002]");
    for op in ["render", "remove"] {
        let response = run(op, &[("a.yaml", &document)], json!({}));
        assert_eq!((errors(&response), labelled(&response)), (vec![], vec![]), "{op}");
    }
    for set in [json!({"cluster.balancer.labelHosts": true}), json!({"hosts[cp-1].namespace": "metal"})] {
        assert!(errors(&render(&document, set)).contains(&"missing-static-assignment"));
    }
    let mixed = json!({"hosts[cp-2].networkData": null, "hosts[cp-2].address": "192.0.2.12"});
    assert_eq!(labelled(&render(&smallest("hosted"), mixed)), ["worker-1", "cp-1", "cp-3"]);
}

#[test]
fn labels_can_be_left_out_and_an_output_that_drops_them_says_so() {
    let manifests = |set| run("render", &[("a.yaml", &smallest("hosted"))], json!({"format": "manifests", "set": set}));
    let with = manifests(json!({}));
    assert!(codes(&with).contains(&"dropped-step") && text(&with["output"]["stderr"]).contains("label-control-plane"));
    let without = manifests(json!({"cluster.balancer.labelHosts": false}));
    assert!(!codes(&without).contains(&"dropped-step") && labelled(&without).is_empty());
    assert!(!without.to_string().contains("airshipit"));
}

#[test]
fn each_type_of_service_gives_its_own_endpoint() {
    let inside = render(&plain("serviceType: ClusterIP, namespace: b"), json!({"cluster.endpoint": null}));
    assert_eq!(inside["endpoint"]["url"], "https://fairlead-api-a.b.svc:6443");
    assert_eq!(inside["endpoint"]["certSANs"], json!(["fairlead-api-a.b.svc"]));
    assert!(!content(&inside, "api-service").contains("nodePort"));

    let outside = render(&plain("serviceType: LoadBalancer, nodePort: 30001"), json!({}));
    assert_eq!(outside["endpoint"]["url"], "https://198.51.100.10:6443");
    assert!(content(&outside, "api-service").contains("loadBalancerIP"));
    let asked = "serviceType: LoadBalancer, serviceAnnotations: {metallb.io/loadBalancerIPs: 198.51.100.10}";
    assert!(!content(&render(&plain(asked), json!({})), "api-service").contains(" loadBalancerIP"));
}

#[test]
fn what_the_management_cluster_would_refuse_is_an_error() {
    for (balancer, code) in [
        ("serviceType: ClusterIP, nodePort: 30001", "invalid-object"),
        ("nodePort: 30001, labels: {app.kubernetes.io/instance: b}", "invalid-object"),
        ("nodePort: 30001, annotations: {cfg-checksum: b}", "invalid-object"),
        ("nodePort: 30001, tolerations: [{value: b}]", "invalid-object"),
        ("nodePort: 30001, tolerations: [{key: a, operator: Exists, value: b}]", "invalid-object"),
        ("nodePort: 30001, tolerations: [{key: a, tolerationSeconds: 5}]", "invalid-object"),
        ("serviceType: ClusterIP, workerPorts: [80], listeners: [{name: a, port: 80, to: worker}]", "port-conflict"),
    ] {
        assert_eq!(errors(&render(&plain(balancer), json!({}))), [code], "{balancer}");
    }
}

#[test]
fn a_service_is_replaced_under_another_name_and_never_in_place() {
    let change = |set| {
        let new = plain("serviceType: LoadBalancer").replace("198.51.100.10", "198.51.100.20");
        call(&json!({"op": "diff", "old": side(&plain("nodePort: 30001"), json!({})), "new": side(&new, set)}))
    };
    assert_eq!(errors(&change(json!({}))), ["replaced-service"]);
    let beside = change(json!({"cluster.name": "b"}));
    assert_eq!(list(&beside["plan"]).last().map(|step| &step["id"]), Some(&json!("delete-balancer")), "{beside:#}");
}

#[test]
fn a_saved_response_tells_the_service_s_port() {
    let document = plain("serviceType: LoadBalancer");
    let saved = render(&document, json!({})).to_string();
    let same = call(&json!({"op": "diff", "old": side(&saved, json!({})), "new": side(&document, json!({}))}));
    assert_eq!((errors(&same), &same["changed"]), (vec![], &json!(false)));
}

#[test]
fn a_password_in_an_annotation_is_kept_out_of_sight() {
    let document = plain("nodePort: 30001, annotations: {proxy: 'http://ops:hunter2hunter2@proxy.example'}");
    let response = render(&document, json!({}));
    let holders = list(&response["artifacts"]).iter().filter(|it| text(&it["content"]).contains("hunter2"));
    assert_eq!(holders.map(|it| &it["secret"]).collect::<Vec<_>>(), [true; 3]);
    assert!(!import(&document).to_string().contains("hunter2"));
}
