//! The user's file stays as it is, but for the balancer.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::*;

#[test]
fn the_endpoint_and_the_interface_are_enough() {
    let response = render(&[DOCUMENT], &[]);
    assert!(printed(&response).contains(MANIFEST) && codes(&response).is_empty(), "{response:#}");
    assert!(list(&response["artifacts"]).is_empty());
    assert_eq!(merged(Some(DOCUMENT), printed(&response), &[]), printed(&response));
}

#[test]
fn lines_are_only_added() {
    let others = format!("# Top.\nkind: ConfigMap\ndata: {{a: 0o17}}\n---\n{PLANE}...\n---\nkind: Secret # Last.\n");
    let template = "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlaneTemplate\nmetadata:\n    \
                    name: a\nspec:\n    template:\n        spec:\n            kubeadmConfigSpec:\n                verbosity: 2\n";
    let listed = format!("kind: List\nitems:\n- {}\n", PLANE.trim_end().replace('\n', "\n  "));
    let kept_ends = edited(&edited(PLANE, "content: |", "content: |+"), "comment\n", "comment\n\n\n");
    let short_item = edited(PLANE, "    # Mine.", "    - {path: /etc/first}");
    let no_config = PLANE.split("  kubeadmConfigSpec").next().unwrap().to_owned() + "  replicas: 3\n";
    for plane in [PLANE, &others, template, &listed, &kept_ends, &short_item, &no_config, &PLANE.replace('\n', "\r\n")]
    {
        for set in [KUBE_VIP, KEEPALIVED] {
            let output = merged(Some(DOCUMENT), plane, set);
            assert!(keeps_lines(plane, &output) && output.contains("# Rendered by fairlead"), "{output}");
            assert_eq!(output.matches("\r\n").count(), if plane.contains('\r') { output.lines().count() } else { 0 });
        }
    }
}

#[test]
fn lines_that_end_in_a_lone_cr_are_named_as_the_cause() {
    let response = render(&[DOCUMENT, &PLANE.replace('\n', "\r")], &[]);
    assert_eq!(codes(&response), ["invalid-value"]);
    assert!(text(&response["diagnostics"][0]["hint"]).contains("lone CR"), "{response:#}");
}

#[test]
fn json_stays_json_and_the_balancers_commands_come_last() {
    let config = json!({"files": [{"path": "/etc/mine"}], "preKubeadmCommands": ["mine"], "postKubeadmCommands": []});
    let plane = json!({"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "kind": "KubeadmControlPlane", "spec": {"kubeadmConfigSpec": config}});
    for plane in [plane.to_string(), format!("{plane:#}")] {
        let output: Value = serde_json::from_str(&merged(Some(DOCUMENT), &plane, &[])).unwrap();
        let config = &output["spec"]["kubeadmConfigSpec"];
        assert_eq!([&config["files"][0]["path"], &config["files"][1]["path"]], ["/etc/mine", MANIFEST]);
        assert_eq!(config["preKubeadmCommands"][0], "mine");
        assert!(text(&config["postKubeadmCommands"][0]).contains("super-admin.conf"));
        assert_eq!(config["clusterConfiguration"]["apiServer"]["certSANs"], json!(["192.0.2.10"]));
    }
}

#[test]
fn short_and_empty_lists_are_added_to() {
    let start = PLANE.split("    clusterConfiguration").next().unwrap();
    let lists = "    files: [{path: /etc/mine}] # Mine.\n    preKubeadmCommands:\n    postKubeadmCommands: []\n    \
                 clusterConfiguration: {apiServer: {certSANs: [mine.example]}}\n";
    let output = merged(Some(DOCUMENT), &format!("{start}{lists}"), &[]);
    for part in ["files: # Mine.\n      - {path: /etc/mine}\n      - path: /etc/k", "[mine.example, \"192.0.2.10\"]"] {
        assert!(output.contains(part), "{output}");
    }
    assert_eq!(output.matches(" # fairlead").count(), 2);
}

#[test]
fn another_balancer_leaves_nothing_of_the_last() {
    let password = [KEEPALIVED, &[("cluster.balancer.authPass", "sesame")]].concat();
    let settings: [&[(&str, &str)]; 6] = [
        KUBE_VIP,
        &[KUBE_VIP[0], ("cluster.endpoint.address", "192.0.2.20"), ("cluster.endpoint.domain", "api.example.org")],
        KEEPALIVED,
        &password,
        &[&password[..2], &[("cluster.balancer.authPass", "other")]].concat(),
        &[("cluster.balancer.type", "external")],
    ];
    let sorted = |text: String| {
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    for (first, second) in settings.iter().flat_map(|first| settings.iter().map(move |second| (first, second))) {
        let after_both = merged(Some(DOCUMENT), &merged(Some(DOCUMENT), PLANE, first), second);
        assert_eq!(sorted(after_both), sorted(merged(Some(DOCUMENT), PLANE, second)), "{first:?}, then {second:?}");
    }
}

#[test]
fn what_the_user_adds_or_had_stays_where_it_is() {
    let own_name = edited(PLANE, "mine.example", "192.0.2.10");
    let first = edited(
        &merged(Some(DOCUMENT), &own_name, &[]),
        "    postKubeadmCommands:",
        "    - later\n    postKubeadmCommands:",
    );
    assert_eq!(merged(Some(DOCUMENT), &first, &[]), first);
    let moved = merged(Some(DOCUMENT), &first, &[("cluster.endpoint.address", "192.0.2.20")]);
    assert!(moved.contains("- 192.0.2.10\n") && moved.contains("- later\n"), "{moved}");
}

#[test]
fn the_output_alone_gives_itself_or_asks_for_the_document() {
    let names = [("cluster.endpoint.domain", "api.example.org"), ("cluster.certSANs", "[more.example]")];
    let output = merged(Some(DOCUMENT), PLANE, &names);
    assert_eq!(merged(None, &output, &[]), output);
    assert_eq!(errors(&render(&[DOCUMENT, &merged(Some(DOCUMENT), PLANE, KEEPALIVED)], &[])), ["missing-field"]);
}

#[test]
fn a_password_goes_into_a_secret_of_the_same_namespace() {
    let peers = ("cluster.balancer.bgp.peers", "[{address: 192.0.2.1, as: 65001, password: sesame}]");
    let output = merged(Some(DOCUMENT), PLANE, &[("cluster.balancer.mode", "bgp"), peers]);
    let (plane, secret) = output.split_once("---\n").unwrap();
    assert!(!plane.contains("sesame") && plane.contains("name: prod-fairlead"), "{plane}");
    assert!(["sesame", "namespace: fleet", "bgp_routerinterface"].iter().all(|it| secret.contains(it)), "{secret}");
    assert!(!secret.contains("bgp_routerid"));
    assert_eq!(merged(None, &output, &[]), output);
    assert!(!render(&[DOCUMENT, &output], KUBE_VIP)["output"]["stderr"].to_string().contains("sesame"));
}

#[test]
fn what_cannot_be_done_is_refused_at_its_place() {
    let shared =
        edited(&edited(PLANE, "preKubeadmCommands:", "preKubeadmCommands: &both"), "\n    - touch /run/done", " *both");
    let second = format!("{PLANE}---\n{}", edited(PLANE, "prod", "test"));
    for (plane, finding) in [
        (shared, "error invalid-value: preKubeadmCommands: &both"),
        (edited(PLANE, "\n    - touch /run/done", " ${MORE}"), "error invalid-value: postKubeadmCommands: ${MORE}"),
        (edited(PLANE, "v1beta2", "v1alpha4"), "error unknown-format: kind: KubeadmControlPlane"),
        (edited(PLANE, "KubeadmControlPlane", "KubeadmControlplan"), "error unknown-format: kind: KubeadmControlplan"),
        (edited(PLANE, "KubeadmControlPlane", "RKE2ControlPlane"), "error unknown-format: kind: RKE2ControlPlane"),
        (edited(PLANE, "        - mine.example\n", &"        - a\n".repeat(100)), "error limit-exceeded"),
        (String::new(), "error unknown-format"),
        (second.clone(), "error several-clusters: name: test"),
    ] {
        assert_finds(&[DOCUMENT, &plane], &[], finding);
    }
    assert!(merged(Some(DOCUMENT), &second, &[("cluster.name", "test")]).starts_with(PLANE));
    assert_finds(&[DOCUMENT], &[KEEPALIVED[0]], "error port-conflict");
    assert_finds(&[DOCUMENT], &[KEEPALIVED, &[("cluster.balancer.unicast", "true")]].concat(), "error invalid-value");
    assert_finds(&[DOCUMENT], &[("cluster.balancer.env.vip_nodename", "a")], "error conflicting-variable");
    let ignition = edited(PLANE, "    files:", "    format: ignition\n    files:");
    assert_finds(&[DOCUMENT, &ignition], KEEPALIVED, "error conflicting-bootstrap: format: ignition");
}

#[test]
fn the_audit_finds_no_fault_in_the_output() {
    let response = call(&request("check", &[("plane", &merged(Some(DOCUMENT), PLANE, &[]))]));
    assert!(codes(&response).is_empty(), "{response:#}");
}

#[test]
fn a_damaged_file_is_refused_or_settles() {
    let whole = with_old_pod();
    let (lines, mut accepted) = (whole.split_inclusive('\n').collect::<Vec<_>>(), 0);
    for (at, line) in lines.iter().enumerate() {
        for damaged in [String::new(), format!(" {line}"), format!("# é\n\n{line}"), format!("${{MORE}}\n{line}")] {
            let plane = [lines[..at].concat(), damaged, lines[at + 1..].concat()].concat();
            if render(&[DOCUMENT, &plane], &[])["ok"] == true {
                let output = merged(Some(DOCUMENT), &plane, &[]);
                assert_eq!(output.matches("/run/done").count(), plane.matches("/run/done").count(), "{plane}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > lines.len());
}
