//! `admit` judges one object on what it holds.

use serde_json::{Value, json};

use crate::*;

/// The objects are YAML in block style.
fn admit(old: Option<&str>, new: &str, site: &[(&str, &str)]) -> Value {
    let nested =
        |key, object: &str| format!("  {key}:\n") + &object.lines().map(|it| format!("    {it}\n")).collect::<String>();
    let objects = nested("object", new) + &old.map(|old| nested("oldObject", old)).unwrap_or_default();
    let review = format!("apiVersion: admission.k8s.io/v1\nkind: AdmissionReview\nrequest:\n  uid: u-1\n{objects}");
    let mut request = request("admit", &[site, &[("review", &review)]].concat());
    request["sources"][0]["policy"] = (!site.is_empty()).into();
    let response = call(&request);
    assert_eq!(
        (&response["review"]["response"]["uid"], &response["review"]["response"]["allowed"]),
        (&json!("u-1"), &response["ok"])
    );
    response
}

fn denied(response: &Value) -> Vec<&str> {
    list(&response["review"]["response"]["status"]["details"]["causes"])
        .iter()
        .map(|cause| text(&cause["field"]))
        .collect()
}

fn object(document: &str) -> String {
    let spec: String = document.lines().map(|line| format!("  {line}\n")).collect();
    format!("apiVersion: fairlead.dev/v1\nkind: ControlPlaneBalancer\nmetadata: {{name: a}}\nspec:\n{spec}")
}

fn objects_in(name: &str) -> Vec<String> {
    example(name).split("---\n").filter(|part| part.contains("kind:")).map(Into::into).collect()
}

#[test]
fn each_part_of_a_good_cluster_is_allowed_alone() {
    let policy = "rules: [{code: many, assert: \"hosts | length != 1\"}]";
    let files = ["sip.yaml", "kops.yaml", "kubekey.yaml", "kubekey-v4.yaml"];
    let node = "apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {node-role.kubernetes.io/control-plane: ''}}";
    let others = [
        node.into(),
        "apiVersion: v1\nkind: ConfigMap\ndata: {a: b}".into(),
        object("cluster: {balancer: {type: nginx}}"),
    ];
    for part in files.into_iter().flat_map(objects_in).chain(others) {
        let claimed =
            part.replace("labels: {example.org", "labels: {sip.airshipit.org/node-type: ControlPlane, example.org");
        for response in [admit(None, &part, &[("policy.yaml", policy)]), admit(Some(&part), &claimed, &[])] {
            assert_eq!(errors(&response), [""; 0], "{part}\n{:#}", response["diagnostics"]);
        }
    }
}

#[test]
fn an_error_denies_with_the_object_s_own_path() {
    let of =
        |file, kind: &str| objects_in(file).into_iter().find(|it| it.contains(&format!("kind: {kind}\n"))).unwrap();
    let pod = render(&smallest("kube-vip"), json!({}));
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {networkData: e3ZlcnNpb246}";
    for (broken, field) in [
        (object(&edited(&smallest("haproxy"), "192.0.2.12", "192.0.2.11")), "spec.hosts[1].address"),
        (
            object(&edited(&smallest("kube-vip"), "endpoint: {address: 192.0.2.10}, ", "")),
            "spec.cluster.endpoint.address",
        ),
        (object("hosts: []"), "spec.hosts"),
        (edited(&of("sip.yaml", "SIPCluster"), "30001", "99999"), "spec.services.loadBalancerControlPlane[0].nodePort"),
        (edited(&of("kubekey.yaml", "Cluster"), "port: 6443", "port: x"), "spec.controlPlaneEndpoint.port"),
        (secret.into(), "data.networkData"),
        (edited(content(&pod, "kube-vip-pod"), "192.0.2.10", "192.0.2.300"), "spec.containers[0].env"),
    ] {
        let response = admit(None, &broken, &[]);
        assert!(
            matches!(denied(&response)[..], [only] if only.starts_with(field)),
            "{field}: {:#}",
            response["review"]
        );
    }
}

#[test]
fn an_unsafe_change_is_denied_with_or_without_hosts() {
    for document in
        [smallest("haproxy"), "cluster: {endpoint: {domain: api.example}, balancer: {type: haproxy}}".into()]
    {
        let (old, new) = (object(&document), object(&edited(&document, "cluster: {", "cluster: {distribution: k3s, ")));
        let response = admit(Some(&old), &new, &[]);
        assert_eq!((errors(&response), denied(&response)), (vec!["unsafe-change"], vec!["spec.cluster.distribution"]));
        let renamed = admit(Some(&old), &edited(&old, "api.example", "new.example"), &[]);
        assert!(
            renamed["ok"] == true && renamed["review"]["response"]["warnings"].to_string().contains("endpoint-changed")
        );
    }
}

#[test]
fn a_broken_object_can_be_mended_and_lose_its_finalizer() {
    let good = object(&smallest("haproxy"));
    let broken = edited(&good, "192.0.2.12", "192.0.2.11");
    assert_eq!(admit(Some(&broken), &good, &[])["ok"], true);
    let kept = admit(Some(&edited(&broken, "{name: a}", "{name: a, finalizers: [a]}")), &broken, &[]);
    assert!(kept["ok"] == true && kept["review"]["response"]["warnings"].to_string().contains("duplicate-address"));
    assert_eq!(admit(Some(&broken), &edited(&broken, "haproxy", "nginx"), &[])["ok"], false);
}

#[test]
fn the_administrator_sees_a_tenant_s_templates() {
    let policy = "rules: [{code: no-lua, assert: \"'lua-load' not in templates | items | map('last') | join\"}]";
    let with = |template: &str| {
        let more = format!("templates: {{haproxy.cfg: '{template}'}}\npolicy: {{severity: {{no-lua: 'off'}}}}\n");
        admit(None, &object(&(smallest("haproxy") + &more)), &[("policy.yaml", policy)])
    };
    assert_eq!(denied(&with("lua-load a")), ["spec.templates"]);
    assert_eq!(denied(&with("{% extends \"haproxy.cfg\" %}")), [""; 0]);
}

#[test]
fn what_is_no_review_gets_no_answer() {
    for text in ["", "{", "{\"kind\": \"AdmissionReview\"}"] {
        let response = call(&request("admit", &[("stdin", text)]));
        assert_eq!((&response["ok"], &response["review"]), (&json!(false), &Value::Null), "{text}");
    }
}
