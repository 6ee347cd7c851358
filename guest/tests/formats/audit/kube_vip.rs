use super::samples::*;

const ARP: &str = "{name: vip_arp, value: \"true\"}";

fn variable(name: &str, value: &str) -> String {
    format!("{ARP}\n        - {{name: {name}, value: \"{value}\"}}")
}

#[test]
fn a_pod_is_judged() {
    let image = "ghcr.io/kube-vip/kube-vip";
    assert_rows(
        KUBE_VIP,
        &[
            (&[], &[]),
            (&[("      env:", "      imagePullPolicy: Always\n      env:")], &["warning always-pulled-image: Always"]),
            (
                &[(":v1.2.3", "")],
                &[&format!("warning always-pulled-image: {image}"), &format!("warning unknown-version: {image}")],
            ),
            (&[("v1.2.3", "v0.8.9")], &[&format!("note short-lease: {image}:v0.8.9")]),
            (&[("v1.2.3", "v1.2.2")], &[&format!("error broken-version: {image}:v1.2.2")]),
            (&[(ARP, &variable("vip_leaseduration", "5"))], &["error invalid-lease: \"5\""]),
            (&[(ARP, &variable("svc_enable", "yes"))], &["error invalid-variable: \"yes\""]),
            (&[(ARP, &variable("vip_subnet", "/32"))], &["error conflicting-variable: \"/32\""]),
            (&[("192.0.2.10", "192.0.2.10/24")], &["error invalid-variable: 192.0.2.10/24"]),
            (&[("192.0.2.10", "$VIP")], &["note not-audited: $VIP"]),
            (&[("name: address", "name: vip_address")], &[]),
            (&[("vip_arp", "bgp_enable")], &["error missing-bgp-peer: \"true\""]),
            (&[("/admin.conf", "/super-admin.conf")], &["note wrong-kubeconfig: /etc/kubernetes/super-admin.conf"]),
        ],
    );
}

#[test]
fn what_only_looks_like_a_fault_is_none() {
    assert_rows(
        KUBE_VIP,
        &[
            (&[(ARP, &variable("vip_cidr", "32"))], &[]),
            (&[(ARP, &variable("vip_leaderelection", "false"))], &[]),
            (&[("cp_enable", "svc_enable")], &["note no-api-balancer: ghcr.io/kube-vip/kube-vip:v1.2.3"]),
            (
                &[
                    ("        - {name: cp_enable, value: \"true\"}\n", ""),
                    ("      env:", "      args: [manager, --controlplane]\n      env:"),
                ],
                &[],
            ),
        ],
    );
}

fn control_plane() -> String {
    let start =
        "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: KubeadmControlPlane\nspec:\n  version: v1.33.4\n";
    let files =
        "  kubeadmConfigSpec:\n    files:\n      - path: /etc/kubernetes/manifests/kube-vip.yaml\n        content: |\n";
    format!("{start}{files}          ---\n{}", indented(KUBE_VIP, 10))
}

#[test]
fn cluster_api_must_switch_the_kubeconfig_for_init() {
    const PATH: &str = "wrong-kubeconfig: /etc/kubernetes/admin.conf";
    let switch = "    preKubeadmCommands:\n      - sed -i s/admin.conf/super-admin.conf/ kube-vip.yaml\n";
    assert_rows(
        &control_plane(),
        &[
            (&[], &[&format!("error {PATH}")]),
            (&[("v1.33.4", "v1.28.9")], &[]),
            (&[("v1.33.4", "${KUBERNETES_VERSION}")], &[&format!("warning {PATH}")]),
            (&[("", switch)], &[]),
            (&[("", "      - {path: /etc/prepare.sh, contentFrom: {secret: {name: a, key: b}}}\n")], &[]),
            (&[("/admin.conf", "/super-admin.conf")], &["warning wrong-kubeconfig: /etc/kubernetes/super-admin.conf"]),
        ],
    );
}

#[test]
fn cluster_apis_variables_are_values_that_are_not_known_yet() {
    let old = with(&control_plane(), &[("v1.33.4", "v1.28.9")]);
    let not_yaml = ("", "    users: [{name: a, sshAuthorizedKeys: [${KEYS}]}]\n    nodes: ${NODES:=[]}\n    ${MORE}\n");
    assert_rows(
        &old,
        &[
            (&[("192.0.2.10", "${VIP}")], &["note not-audited: ${VIP}"]),
            (&[("192.0.2.10", "${VIP}"), ("eth0", "${NIC=\"\"}"), not_yaml], &["note not-audited: ${VIP}"]),
            (&[("v1.2.3", "${TAG:=v1.2.3}"), ("value: \"true\"", "value: ${ON}"), not_yaml], &[]),
        ],
    );
}

#[test]
fn a_pod_is_found_in_a_cluster_classs_patch() {
    let pod = with(
        KUBE_VIP,
        &[("192.0.2.10", "{{ .address }}"), ("      env:", "      imagePullPolicy: Always\n      env:")],
    );
    let template = format!("path: /etc/kubernetes/manifests/kube-vip.yaml\ncontent: |\n{}", indented(&pod, 2));
    let start = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: ClusterClass\nspec:\n  patches:\n    - valueFrom:\n        template: |\n";
    assert_eq!(
        findings(&[("input", &format!("{start}{}", indented(&template, 10)))]),
        [
            "warning always-pulled-image: Always",
            "note not-audited: {{ .address }}",
            "warning wrong-kubeconfig: /etc/kubernetes/admin.conf"
        ]
    );
}
