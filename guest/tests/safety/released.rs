//! What the released version wrote still opens. `tests/released/` holds files that it made.

use serde_json::{Value, json};

use crate::*;

const NAMES: [&str; 6] = ["digitalocean", "disks", "haproxy", "hosted", "keepalived", "kube-vip"];

fn stored(name: &str, ending: &str) -> String {
    read(format!("tests/released/{name}.{ending}"))
}

fn upgraded(name: &str) -> String {
    text(&run("import", &[("old.yaml", &stored(name, "yaml"))], json!({"format": "text"}))["output"]["stdout"]).into()
}

/// A file's lines, without comments and without those that only let it change in place.
fn meaning(artifact: &Value) -> Vec<String> {
    let marks = [
        "_spare",
        "fairlead.dev/manifest",
        "fairlead.dev/config-dir",
        "cfg-checksum",
        "stats socket",
        "minReadySeconds",
        // kube-vip's exporter is off unless a variable turns it on, where it was on by default.
        "args: [manager",
        "prometheus_server",
        "\":2112\"",
        "\"config ",
    ];
    let lines = text(&artifact["content"]).lines().map(str::trim);
    lines.filter(|line| !line.starts_with('#') && !marks.iter().any(|mark| line.contains(mark))).map(moved).collect()
}

/// The two files that have another place now.
fn moved(text: &str) -> String {
    text.replace("/etc/keepalived/fairlead-check.sh", "/usr/libexec/keepalived/fairlead-check.sh")
        .replace("/50-fairlead.yaml", "/zz-fairlead.yaml")
}

#[test]
fn a_pinned_document_opens_and_is_not_rendered() {
    for name in NAMES {
        let document = stored(name, "yaml");
        for op in ["check", "import", "remove"] {
            assert_eq!(errors(&run(op, &[("old.yaml", &document)], json!({}))), [""; 0], "{op} {name}");
        }
        for op in ["render", "script"] {
            assert_eq!(
                errors(&run(op, &[("old.yaml", &document)], json!({"host": "cp-1"}))),
                ["retired-revision"],
                "{op} {name}"
            );
        }
    }
}

#[test]
fn an_imported_document_gives_what_the_released_version_gave() {
    for name in NAMES {
        let saved: Value = serde_json::from_str(&stored(name, "response.json")).unwrap();
        let response = render(&upgraded(name), json!({}));
        assert_eq!((&response["revision"], &response["endpoint"]), (&json!(2), &saved["endpoint"]), "{name}");
        if name == "disks" {
            assert!(content(&response, "user-data").contains("  - /dev/vda\n"));
            continue;
        }
        assert_eq!(list(&response["artifacts"]).len(), list(&saved["artifacts"]).len(), "{name}");
        for old in list(&saved["artifacts"]) {
            let new = artifact(&response, text(&old["id"]));
            assert_eq!((text(&new["path"]), &new["hosts"]), (&*moved(text(&old["path"])), &old["hosts"]), "{name}");
            assert_eq!(meaning(new), meaning(old), "{name}");
        }
    }
}

#[test]
fn a_saved_response_is_the_old_side_of_a_diff() {
    for name in NAMES {
        let side = |text: String| json!({"sources": [{"name": "input", "text": text}]});
        let mut request =
            json!({"op": "diff", "old": side(stored(name, "response.json")), "new": side(upgraded(name))});
        let same = call(&request);
        assert_eq!(same["ok"], true, "{name}");
        let is_expected = |change: &Value| {
            change["change"] == "changed" || ["keepalived-check", "tls-san-config"].contains(&text(&change["artifact"]))
        };
        assert!(list(&same["changes"]).iter().all(is_expected), "{name}");
        assert_eq!(list(&same["changes"]).is_empty(), matches!(name, "digitalocean" | "hosted"), "{name}");
        request["set"] = json!({"cluster.endpoint.domain": "other.example"});
        assert_eq!(call(&request)["changed"], true, "{name}");
    }
}
