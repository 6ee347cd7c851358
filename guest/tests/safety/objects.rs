//! One tenant's Kubernetes objects never take the place of another's.

use serde_json::{Value, json};

use crate::*;

fn object(name: &str, namespace: &str) -> Value {
    let mut spec = import(&smallest("hosted"))["document"].take();
    spec["cluster"].as_object_mut().unwrap().remove("name");
    let metadata = json!({"name": name, "namespace": namespace});
    json!({"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "metadata": metadata, "spec": spec})
}

fn function(config: &Value, items: Value) -> String {
    let list = json!({"kind": "ResourceList", "functionConfig": config, "items": items}).to_string();
    text(&run("fn", &[("stdin", &list)], json!({}))["output"]["stdout"]).into()
}

#[test]
fn a_hosted_balancer_is_named_after_its_object_or_refused() {
    let named = object("tenant-a", "team");
    assert!(
        content(&render(&named.to_string(), json!({})), "api-service")
            .contains("name: fairlead-api-tenant-a\n  namespace: team\n")
    );
    for op in ["render", "remove"] {
        assert_eq!(errors(&run(op, &[("a.json", &named["spec"].to_string())], json!({}))), ["missing-field"]);
    }
}

#[test]
fn a_function_replaces_only_its_own_kinds_and_keeps_their_metadata() {
    let item = |version: &str, kind: &str, mark: &str| {
        let annotations = json!({"internal.config.kubernetes.io/path": mark});
        let metadata = json!({"name": "fairlead-api-a", "namespace": "team", "annotations": annotations});
        json!({"apiVersion": version, "kind": kind, "metadata": metadata, "old": format!("{mark}-body")})
    };
    let items = json!([item("serving.knative.dev/v1", "Service", "knative"), item("v1", "Service", "core")]);
    let output = function(&object("a", "team"), items);
    assert!(output.contains("knative-body") && !output.contains("core-body"), "{output}");
    assert!(output.contains("internal.config.kubernetes.io/path: core\n"), "{output}");
}
