//! A kube-vip that the control plane has already, and what else works against the new balancer.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::samples::*;
use crate::support::*;

const SWITCH: &str = "sed -i 's|/admin.conf|/super-admin.conf|' /etc/kubernetes/manifests/kube-vip.yaml";
const VARIABLES: &str = "            - {name: vip_arp";

fn with_command(plane: &str, command: &str) -> String {
    edited(
        plane,
        "    postKubeadmCommands:",
        &format!("    - {}\n    postKubeadmCommands:", serde_json::json!(command)),
    )
}

fn with_file(plane: &str, path: &str, content: &str) -> String {
    let file = serde_json::json!({"path": path, "content": content});
    edited(plane, "    # Mine.\n", &format!("    - {file}\n    # Mine.\n"))
}

fn with_variable(name: &str, value: &str) -> String {
    edited(&with_old_pod(), VARIABLES, &format!("            - {{name: {name}, value: '{value}'}}\n{VARIABLES}"))
}

#[test]
fn it_goes_with_all_that_serves_only_it() {
    let script = format!(
        "#!/bin/sh\nset -eu\n# It's for init.\nminor=$(kubeadm version -o short | cut -d. -f2)\n[ \"$minor\" -ge 29 ] || exit 0\n{}\n",
        SWITCH.replace(" /etc", " \\\n  /etc")
    );
    let with_script = with_file(&with_old_pod(), "/opt/first.sh", &script);
    for plane in [
        with_old_pod(),
        edited(&with_old_pod(), "kube-vip.yaml", "vip.yml"),
        with_command(&with_old_pod(), &format!("if test -f /run/kubeadm/kubeadm.yaml; then {SWITCH}; fi")),
        with_command(&with_script, "chmod +x /opt/first.sh && bash /opt/first.sh"),
    ] {
        for set in [KUBE_VIP, KEEPALIVED] {
            let output = merged(Some(DOCUMENT), &plane, set);
            assert!(keeps_lines(PLANE, &output), "{output}");
            assert!(!["v0.9.1", "vip.hosts", "first.sh", "sed -i"].iter().any(|it| output.contains(it)), "{output}");
            assert_finds(&[DOCUMENT, &plane], set, "note replaced-bootstrap");
        }
    }
}

#[test]
fn what_does_more_stays_and_is_reported() {
    let with_script = with_file(&with_old_pod(), "/opt/first.sh", SWITCH);
    for plane in [
        with_command(&with_old_pod(), &format!("swapoff -a; {SWITCH}")),
        with_command(&with_old_pod(), &format!("{SWITCH}; echo switched > /run/log")),
        with_command(&with_old_pod(), &format!("id=$(mktemp); {SWITCH}")),
        with_command(&with_command(&with_old_pod(), &format!("SITE=a; {SWITCH}")), "hostname $SITE"),
        with_command(&with_script, "/opt/first.sh; swapoff -a"),
        with_command(&with_script, "for script in /opt/*.sh; do $script; done"),
    ] {
        assert!(merged(Some(DOCUMENT), &plane, KUBE_VIP).contains("sed -i"), "{plane}");
        assert_finds(&[DOCUMENT, &plane], KUBE_VIP, "warning conflicting-bootstrap");
        // There it would fail, for want of the file.
        assert_finds(&[DOCUMENT, &plane], KEEPALIVED, "error conflicting-bootstrap");
    }
}

#[test]
fn its_settings_stay_unless_the_input_chooses_a_balancer() {
    let plane = with_variable("svc_enable", "true");
    for document in [None, Some(DOCUMENT)] {
        let output = merged(document, &plane, &[]);
        assert!(["svc_enable", "kube-vip:v0.9.1", ":2112"].iter().all(|it| output.contains(it)), "{output}");
    }
    for set in [KUBE_VIP, KEEPALIVED] {
        assert_eq!(errors(&render(&[DOCUMENT, &plane], set)), ["lost-on-takeover"]);
        assert!(!merged(Some(DOCUMENT), &plane, &[set, &[("cluster.giveUp", "[services]")]].concat()).contains("svc_"));
    }
}

#[test]
fn no_setting_goes_in_silence() {
    let old = with_old_pod();
    for (plane, finding) in [
        (with_variable("vip_leasename", "mine"), "warning lost-on-takeover: - {name: vip_leasename"),
        (edited(&old, "[manager]", "[manager, --services]"), "error lost-on-takeover"),
        (edited(&old, "[manager]", "[manager, --log=5]"), "warning lost-on-takeover: args:"),
        (edited(&old, "127.0.0.1 kubernetes", "192.0.2.1 router"), "warning lost-on-takeover: - {path: /etc/vip.hosts"),
        (edited(&old, "ghcr.io", "mirror.example"), "error lost-on-takeover: image: mirror.example"),
        (edited(&old, "192.0.2.10", "192.0.2.9"), "warning lost-on-takeover: - {name: address"),
        (
            edited(&old, "          volumes:", "          - {name: logs, image: a}\n          volumes:"),
            "warning lost-on-takeover: - {name: logs",
        ),
        (
            edited(
                PLANE,
                "    # Mine.",
                &format!("    - {{path: {MANIFEST}, contentFrom: {{secret: {{name: a, key: b}}}}}}"),
            ),
            "error lost-on-takeover: - {path",
        ),
    ] {
        assert_finds(&[DOCUMENT, &plane], KUBE_VIP, finding);
    }
    assert_finds(&[&with_variable("lb_port", "1"), DOCUMENT], &[], "note replaced-bootstrap");
    assert_finds(&[&with_variable("bgp_sourceif", "{{ ds.link }}")], &[], "warning lost-on-takeover: - {name: bgp_so");
}

#[test]
fn a_hint_repeats_only_a_value_that_the_message_shows_whole() {
    let hint = |name, value| {
        let response = render(&[DOCUMENT, &with_variable(name, value)], KUBE_VIP);
        let is_it = |it: &&serde_json::Value| it["code"] == "lost-on-takeover" && text(&it["path"]).ends_with(name);
        text(&list(&response["diagnostics"]).iter().find(is_it).unwrap()["hint"]).to_owned()
    };
    assert!(hint("vip_leasename", "mine").ends_with("to `mine`."));
    let long = "hunter22".repeat(20);
    for (name, value) in [("bypass_token", "hunter22"), ("api_token", "hunter22"), ("vip_leasename", &long)] {
        assert!(!hint(name, value).contains("hunter22"), "{}", hint(name, value));
    }
}

#[test]
fn it_is_read_from_base64_and_from_a_secret() {
    let pod = "kind: Pod\nspec:\n  containers:\n  - image: mirror.example/kube-vip:v1.0.0\n    args: [manager, --controlplane]\n";
    let encoded = BASE64_STANDARD.encode(pod);
    let secret = format!("---\nkind: Secret\nmetadata: {{name: a}}\ndata: {{b: {encoded}}}\n");
    for source in [format!("encoding: base64, content: {encoded}"), "contentFrom: {secret: {name: a, key: b}}".into()] {
        let plane = edited(PLANE, "    # Mine.", &format!("    - {{path: {MANIFEST}, {source}}}")) + &secret;
        assert!(merged(Some(DOCUMENT), &plane, &[]).contains("image: \"mirror.example/kube-vip:v1.0.0\""));
    }
}

#[test]
fn a_kube_vip_for_services_alone_stays() {
    let plane = edited(&edited(&with_old_pod(), "cp_enable", "svc_enable"), "kube-vip.yaml", "services.yaml");
    let plane = edited(&plane, "{name: kube-vip}", "{name: services}");
    assert!(keeps_lines(&plane, &merged(Some(DOCUMENT), &plane, KUBE_VIP)));
}

#[test]
fn it_may_be_the_external_balancer() {
    let plane = with_file(&with_command(&with_old_pod(), SWITCH), "/etc/copied", "# Rendered by fairlead.\n");
    let external = [("cluster.balancer.type", "external")];
    assert!(keeps_lines(&plane, &merged(Some(DOCUMENT), &plane, &external)));
    assert_eq!(findings(&[DOCUMENT, &plane], &external), [""; 0]);
    assert_finds(&[DOCUMENT, &merged(Some(DOCUMENT), PLANE, &[])], &external, "warning lost-on-takeover");
}

#[test]
fn what_would_undo_the_balancer_is_an_error() {
    let cluster = "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nspec:\n  controlPlaneRef: {name: prod}\n  \
                   controlPlaneEndpoint:\n    host: 192.0.2.10\n    port: 6443\n";
    let with_cluster = |old, new| PLANE.to_owned() + &edited(cluster, old, new);
    let class = "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlaneTemplate\nmetadata: {name: a}\n---\n\
                 apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nspec:\n  controlPlane: {templateRef: {name: a}}\n  \
                 patches:\n  - definitions:\n    - selector: {kind: KubeadmControlPlaneTemplate}\n      jsonPatches:\n      \
                 - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files, value: []}\n";
    for (plane, line) in [
        (with_command(PLANE, &format!("kube-vip manifest pod > {MANIFEST}")), "- \"kube-vip manifest"),
        (with_file(PLANE, "/etc/keepalived/keepalived.conf", "vrrp_instance a {\n 192.0.2.10/24\n}"), "- {\"path\""),
        (with_cluster("192.0.2.10", "192.0.2.9"), "host: 192.0.2.9"),
        (class.into(), "- {op: add"),
    ] {
        assert_finds(&[DOCUMENT, &plane], &[], &format!("error conflicting-bootstrap: {line}"));
    }
    assert_finds(&[DOCUMENT, &with_cluster("6443", "6443")], KEEPALIVED, "error conflicting-bootstrap: port: 6443");
    assert_finds(&[DOCUMENT, &with_file(PLANE, "/etc/haproxy/haproxy.cfg", "")], KEEPALIVED, "error invalid-value");
    merged(Some(DOCUMENT), &edited(class, "files, value: []", "files/-, value: {path: /a}"), &[]);

    // That endpoint may be a provider's balancer.
    assert_eq!(errors(&render(&[&with_cluster("6443", "6443")], &[])), ["missing-field"]);
    assert!(merged(None, &with_cluster("6443", "6443"), &[("cluster.interface", "eth0")]).contains("\"192.0.2.10\""));
}
