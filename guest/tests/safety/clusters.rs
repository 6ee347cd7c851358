//! Two clusters never merge, and the parts of one still do.

use serde_json::json;

use crate::*;

fn errors_of(files: &[(&str, &str)]) -> Vec<String> {
    errors(&run("check", files, json!({}))).into_iter().map(Into::into).collect()
}

fn inventory(name: &str, net: &str) -> String {
    format!("[kube_control_plane]\n{name}-1 ip={net}.11\n[kube_node]\n{name}-2 ip={net}.21\n")
}

#[test]
fn two_clusters_are_refused() {
    let (haproxy, kubekey) = (smallest("haproxy"), example("kubekey.yaml"));
    let elsewhere = haproxy.replace("cp-", "other-").replace("192.0.2.", "198.51.100.");
    let broken = haproxy.replace("192.0.2.12/24", "192.0.2.11/24");
    let object = |name| {
        format!("{{apiVersion: fairlead.dev/v1, kind: ControlPlaneBalancer, metadata: {{name: {name}}}, spec: {{}}}}")
    };
    let pairs = [
        [("a.yaml", haproxy.clone()), ("b.yaml", elsewhere.clone())],
        [("a.yaml", broken), ("b.yaml", haproxy)],
        [("a.yaml", object("a")), ("b.yaml", object("b"))],
        [("a.yaml", kubekey.clone()), ("b.yaml", elsewhere.clone())],
        [("a.yaml", kubekey.clone()), ("b.yaml", kubekey.replace("192.0.2.", "198.51.100."))],
        [("a.yaml", example("nodes.yaml")), ("b.yaml", elsewhere)],
        [("a.yaml", example("kubekey-v4.yaml")), ("b.yaml", example("kubekey-v4.yaml"))],
        [("a.yaml", example("kops.yaml")), ("b.yaml", example("kops.yaml"))],
        [("dev/hosts.ini", inventory("dev", "192.0.2")), ("prod/hosts.ini", inventory("prod", "198.51.100"))],
        [("a/dev.ini", inventory("node", "192.0.2")), ("a/prod.ini", inventory("node", "198.51.100"))],
    ];
    for [(first, one), (second, other)] in &pairs {
        let found = errors_of(&[(first, one), (second, other)]);
        assert!(!found.is_empty() && found.iter().all(|code| code == "several-clusters"), "{found:?}\n{one}\n{other}");
    }
}

#[test]
fn the_parts_of_one_cluster_merge() {
    let (haproxy, kubekey) = (smallest("haproxy"), example("kubekey.yaml"));
    let added = "hosts: [{name: cp-4, roles: [control-plane], address: 192.0.2.14}]\n";
    let imported = run("import", &[("a.yaml", &kubekey)], json!({}))["document"].to_string();
    let pairs = [
        [("a.yaml", haproxy.clone()), ("b.yaml", added.into())],
        [("a.yaml", haproxy.clone()), ("b.yaml", format!("cluster: {{balancer: {{type: nginx}}}}\n{added}"))],
        [("a.yaml", haproxy.clone()), ("a.yaml", haproxy)],
        [("a.yaml", kubekey), ("b.json", imported)],
        [("a/1.ini", inventory("node", "192.0.2")), ("a/2.ini", "[kube_control_plane]\nnode-3 ip=192.0.2.13\n".into())],
    ];
    for [(first, one), (second, other)] in &pairs {
        assert_eq!(errors_of(&[(first, one), (second, other)]), [""; 0], "{one}\n{other}");
    }
}
