//! A marked password in each free-text field, and the only places where it may appear.

use serde_json::{Value, json};

use crate::*;

const MARK: &str = "zq7word";
const KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH";

/// Documents that have the password in one field each, and whether it reaches an artifact.
fn planted() -> Vec<(String, bool)> {
    let url = format!("http://ops:{MARK}@proxy.example");
    let extended = |name: &str, block: &str, line: &str| json!({"templates": {name: format!("{{% extends \"{name}\" %}}{{% block {block} %}}\n{line}\n{{% endblock %}}")}});
    let balancer = |fields: Value| json!({"cluster": {"balancer": fields}});
    let on_k3s = |fields: Value| json!({"cluster": {"distribution": "k3s", "balancer": fields}});
    let bgp = json!({"mode": "bgp", "bgp": {"peers": [{"address": "192.0.2.1", "as": 65001, "password": MARK}]}});
    let stats = extended("haproxy.cfg", "extra", &format!("listen stats\n    stats auth admin:{MARK}"));
    let with_user_data = |mut fields: Value| {
        fields["cluster"]["cloudInit"] = json!({});
        fields
    };
    let path = json!({"healthCheck": {"path": format!("/readyz?token={MARK}")}});
    let label = |key: &str, value: &str| json!({"hosts": [{"name": "cp-1", "labels": {key: value}}]});
    let mut used_label = label("proxy", &url);
    used_label["templates"] = extended("haproxy.cfg", "extra", "# {{ hosts[0].labels.proxy }}")["templates"].take();
    let mut told_label = label("proxy", &url);
    let message = "{{ hosts[0].labels.proxy }}";
    told_label["policy"] =
        json!({"rules": [{"code": "a", "assert": "false", "severity": "note", "message": message, "hint": url}]});
    let fields = [
        ("kube-vip", balancer(json!({"env": {"HTTPS_PROXY": url}})), true),
        ("kube-vip", balancer(json!({"env": {"api_token": MARK}})), true),
        ("kube-vip", balancer(bgp.clone()), true),
        ("kube-vip", on_k3s(json!({"env": {"HTTPS_PROXY": url}})), true),
        ("kube-vip", on_k3s(bgp), true),
        ("keepalived", with_user_data(balancer(json!({"authPass": MARK}))), true),
        ("keepalived", with_user_data(stats.clone()), true),
        (
            "keepalived",
            extended("keepalived-check.sh", "checks", &format!("curl -u ops:{MARK} http://127.0.0.1")),
            true,
        ),
        ("keepalived", extended("kubeadm.yaml", "extra", &format!("token: {MARK}")), true),
        ("haproxy", stats.clone(), true),
        ("haproxy", balancer(path.clone()), true),
        ("haproxy", used_label, true),
        ("haproxy", told_label, false),
        ("haproxy", label("bmc-password", MARK), false),
        ("nginx", extended("nginx.conf", "extra", &format!("# {url}")), true),
        ("hosted", stats, true),
        ("hosted", balancer(path), true),
        (
            "digitalocean",
            balancer(json!({"healthCheck": {"protocol": "https", "path": format!("/a?token={MARK}")}})),
            true,
        ),
        ("external", with_user_data(extended("user-data.yaml", "extra", &format!("password: {MARK}"))), true),
        (
            "external",
            json!({"cluster": {"cloudInit": {"sshAuthorizedKeys": [format!("environment=\"TOKEN={MARK}\" {KEY}")]}}}),
            true,
        ),
    ];
    fields
        .into_iter()
        .map(|(balancer, own, is_used)| (format!("{}---\n{own}\n", smallest(balancer)), is_used))
        .collect()
}

fn holds_it(value: &Value) -> bool {
    value.to_string().contains(MARK)
}

#[track_caller]
fn assert_only_in_secrets(objects: &str) {
    for object in
        objects.split("\n- apiVersion").flat_map(|text| text.split("\n---\n")).filter(|text| text.contains(MARK))
    {
        assert!(object.contains("kind: Secret\n"), "{object}");
    }
}

#[test]
fn it_is_only_in_secret_artifacts_and_private_files() {
    for (document, is_used) in planted() {
        let mut response = run("render", &[("a.yaml", &document)], json!({"bundle": true, "format": "text"}));
        assert_eq!(
            (&response["ok"], holds_it(&response["artifacts"])),
            (&json!(true), is_used),
            "{document}{response:#}"
        );
        for artifact in list(&response["artifacts"].take()).iter().filter(|artifact| holds_it(artifact)) {
            assert_eq!(artifact["secret"], true, "{artifact:#}");
            assert!(artifact["mode"].as_str().is_none_or(|mode| mode.ends_with("00")), "{artifact:#}");
            if artifact["kind"] == "manifest" || text(&artifact["path"]).contains("/server/manifests/") {
                assert_only_in_secrets(text(&artifact["content"]));
            }
        }
        for file in list(&response["files"].take()).iter().filter(|file| holds_it(file)) {
            assert!(text(&file["mode"]).ends_with("00"), "{}", file["paths"]);
        }
        assert!(!holds_it(&response), "{response:#}");
    }
}

#[test]
fn it_is_in_no_import_diff_or_message() {
    for (document, is_used) in planted() {
        let imported = run("import", &[("a.yaml", &document)], json!({"format": "text"}));
        assert!(!holds_it(&imported), "{imported:#}");
        // What stands in for it must not reach a config.
        assert!(!is_used || errors(&render(text(&imported["output"]["stdout"]), json!({}))).contains(&"missing-field"));

        let side = |text: &str| json!({"sources": [{"name": "a.yaml", "text": text}]});
        let mut saved = render(&document, json!({}));
        saved["artifacts"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .filter(|_| !document.contains("peers"))
            .for_each(|artifact| artifact["secret"] = false.into());
        let without = document.split("---").next().unwrap();
        for (old, new) in [(without, &*document), (&document, without), (&saved.to_string(), without)] {
            let diff = call(&json!({"op": "diff", "format": "text", "old": side(old), "new": side(new)}));
            assert!(!holds_it(&diff), "{diff:#}");
        }

        let broken = format!("{}, \"frob\": 1}}\n", document.trim_end().strip_suffix('}').unwrap());
        let checked = run("check", &[("a.yaml", &broken)], json!({"format": "text"}));
        assert!(errors(&checked).contains(&"unknown-field") && !holds_it(&checked), "{checked:#}");
    }
}

#[test]
fn in_kubernetes_it_is_in_a_secret() {
    let mut referred = 0;
    for (document, _) in planted() {
        let capi = run("render", &[("a.yaml", &document)], json!({"format": "capi"}));
        assert_only_in_secrets(text(&capi["output"]["stdout"]));
        referred += usize::from(text(&capi["output"]["stdout"]).contains("contentFrom:"));

        let (base, own) = document.split_once("---\n").unwrap();
        let mut config =
            json!({"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "metadata": {"name": "a"}});
        config["spec"] = import(base)["document"].take();
        let mut request: Value = serde_json::from_str(own).unwrap();
        request["op"] = "fn".into();
        request["sources"] =
            json!([{"name": "stdin", "text": json!({"kind": "ResourceList", "functionConfig": config}).to_string()}]);
        let response = call(&request);
        assert_eq!(response["ok"], true, "{response:#}");
        assert_only_in_secrets(text(&response["output"]["stdout"]));
    }
    assert!(referred >= 4, "only {referred} refer to a Secret");
}

#[test]
fn the_built_in_text_holds_none() {
    for balancer in ["haproxy", "nginx", "kube-vip", "keepalived", "hosted"] {
        let set = json!({"cluster.cloudInit": "{}", "cluster.initHost": "cp-1", "templates[\"tls-san.yaml\"]": "a: b"});
        let response = render(&smallest(balancer), set);
        assert!(
            response["ok"] == true && list(&response["artifacts"]).iter().all(|artifact| artifact["secret"] == false),
            "{balancer}"
        );
    }
}
