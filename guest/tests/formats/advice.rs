//! Help is in the terms of the user's own file, and following it clears the finding.

use serde_json::{Value, json};

use crate::support::*;

/// A file with a fault, the fault's code, what its help must name, and the edit that follows that help.
type Case<'c> = (String, &'c str, &'c str, [&'c str; 2]);

fn diagnostic(file: &str, set: Value, code: &str) -> Option<Value> {
    let mut request = request("check", &[("input", file)]);
    request["set"] = set;
    list(&call(&request)["diagnostics"]).iter().find(|diagnostic| diagnostic["code"] == code).cloned()
}

fn follow<const N: usize>(cases: [Case; N]) {
    for (file, code, named, [old, new]) in cases {
        let found = diagnostic(&file, json!({}), code).unwrap_or_else(|| panic!("no {code} in:\n{file}"));
        assert!(text(&found["hint"]).contains(named) && found["location"].is_object(), "{found}");
        let left = diagnostic(&edited(&file, old, new), json!({}), code);
        assert!(left.is_none_or(|other| other["path"] != found["path"]), "{named}");
    }
}

const KUBESPRAY: &str = "\
[kube_control_plane]
cp-1 ip=192.0.2.11
cp-2 ip=192.0.2.12
cp-3 ip=192.0.2.13
[kube_node]
worker-1
[all:vars]
# more
";

#[test]
fn kubespray() {
    let local = format!("{KUBESPRAY}loadbalancer_apiserver_localhost=true\n");
    let bare =
        format!("{KUBESPRAY}kube_vip_enabled=true\nkube_vip_controlplane_enabled=true\nkube_vip_arp_enabled=true\n");
    let vip = format!("{bare}kube_vip_address=192.0.2.10\n");
    let bgp = edited(&vip, "arp_enabled", "bgp_enabled");
    let short = "loadbalancer_apiserver_type=haproxy\nloadbalancer_apiserver_keepalive_timeout=5m\n";
    follow([
        (edited(&local, " ip=192.0.2.11", ""), "missing-static-assignment", "`ip`", ["cp-1", "cp-1 ip=192.0.2.11"]),
        (
            local.clone(),
            "slow-failover",
            "`loadbalancer_apiserver_type: haproxy`",
            ["# more", "loadbalancer_apiserver_type=haproxy"],
        ),
        (
            format!("{local}{short}"),
            "short-idle-timeout",
            "`loadbalancer_apiserver_keepalive_timeout: 4h`",
            ["5m", "4h"],
        ),
        (format!("{local}[etcd]\ncp-1\ncp-2\n"), "even-control-plane", "`etcd`", ["[etcd]", "[etcd]\ncp-3"]),
        (bare, "missing-vip", "`kube_vip_address`", ["# more", "kube_vip_address=192.0.2.10"]),
        (vip.clone(), "guessed-interface", "`kube_vip_interface`", ["# more", "kube_vip_interface=eth0"]),
        (vip.clone(), "ipvs-conflict", "`kube_proxy_strict_arp: true`", ["# more", "kube_proxy_strict_arp=true"]),
        (
            format!("{vip}kube_vip_lb_enable=true\nkube_proxy_strict_arp=true"),
            "ipvs-conflict",
            "`kube_proxy_exclude_cidrs`",
            ["# more", "kube_proxy_exclude_cidrs=['192.0.2.10/32']"],
        ),
        (
            format!("{vip}kube_vip_leaseduration=5"),
            "short-lease",
            "`kube_vip_leaseduration: 15`",
            ["=5", "=15\nkube_vip_renewdeadline=10"],
        ),
        (
            format!("{vip}metallb_enabled=true\nkube_vip_services_enabled=true"),
            "second-service-balancer",
            "`metallb_enabled: false`",
            ["metallb_enabled=true", "metallb_enabled=false"],
        ),
        (
            format!("{bgp}kube_proxy_strict_arp=true"),
            "ipvs-conflict",
            "`kube_proxy_strict_arp: false`",
            ["arp=true", "arp=false"],
        ),
        (bgp, "missing-bgp-peer", "`kube_vip_bgp_peeraddress`", ["# more", "kube_vip_bgp_peeraddress=192.0.2.1"]),
    ]);
}

#[test]
fn kubekey() {
    let file = "\
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
spec:
  hosts: [{name: a, internalAddress: 192.0.2.11}]
  roleGroups: {control-plane: [a]}
  controlPlaneEndpoint: {internalLoadbalancer: kube-vip, address: 192.0.2.10}
  kubernetes: {}
";
    let (address, internal) = (", address: 192.0.2.10", ", internalAddress: 192.0.2.11");
    follow([
        (
            edited(file, internal, ""),
            "missing-static-assignment",
            "`internalAddress`",
            ["name: a", &format!("name: a{internal}")],
        ),
        (edited(file, "control-plane:", "worker:"), "no-control-plane", "`roleGroups`", ["worker:", "control-plane:"]),
        (
            edited(file, address, ""),
            "missing-vip",
            "`controlPlaneEndpoint.address`",
            ["kube-vip", &format!("kube-vip{address}")],
        ),
        (
            edited(file, "kube-vip", "haproxy"),
            "unused-endpoint-address",
            "Remove `controlPlaneEndpoint.address`",
            [address, ""],
        ),
        (
            edited(file, "kube-vip", "kube-vip, port: 8443"),
            "untranslated-port",
            "`controlPlaneEndpoint.port: 6443`",
            ["8443", "6443"],
        ),
        (
            file.into(),
            "ipvs-conflict",
            "`kubernetes.kubeProxyConfiguration.ipvs.strictARP: true`",
            ["{}", "{kubeProxyConfiguration: {ipvs: {strictARP: true}}}"],
        ),
    ]);
}

#[test]
fn kubekey_4() {
    let file = "\
apiVersion: kubekey.kubesphere.io/v1
kind: Inventory
spec:
  hosts: {a: {}}
  groups: {kube_control_plane: {hosts: [a]}}
  vars:
    kubernetes:
      control_plane_endpoint: {type: kube-vip}
";
    let vip = edited(file, "kube-vip", "kube-vip, kube_vip: {address: 192.0.2.10}");
    follow([
        (file.into(), "missing-static-assignment", "`internal_ipv4`", ["{}", "{internal_ipv4: 192.0.2.11}"]),
        (file.into(), "missing-vip", "control_plane_endpoint.kube_vip.address`", [file, &vip]),
        (
            vip.clone(),
            "ipvs-conflict",
            "`kubernetes.kube_proxy.config.ipvs.strictARP: true`",
            ["kubernetes:", "kubernetes:\n      kube_proxy: {config: {ipvs: {strictARP: true}}}"],
        ),
    ]);
}

#[test]
fn k3s_and_rke2() {
    let k3s = example("k3s-ansible.ini");
    let rke2 = "[masters]\na ansible_host=192.0.2.11\nb ansible_host=192.0.2.12\n[all:vars]\nrke2_cni=canal\n# more\n";
    let vip = format!(
        "{rke2}rke2_ha_mode=true\nrke2_ha_mode_keepalived=false\nrke2_ha_mode_kubevip=true\nrke2_api_ip=192.0.2.10\n"
    );
    follow([
        (
            edited(&k3s, " ansible_host=192.0.2.11", ""),
            "missing-static-assignment",
            "`ansible_host`",
            ["k3s-1", "k3s-1 ansible_host=192.0.2.11"],
        ),
        (
            edited(&k3s, "flannel_iface", "# iface"),
            "guessed-interface",
            "`kube_vip_iface`",
            ["# iface", "kube_vip_iface"],
        ),
        (rke2.into(), "no-fixed-endpoint", "`rke2_api_ip`", ["# more", "rke2_api_ip=192.0.2.10"]),
        (
            edited(rke2, "masters", "rke2_servers"),
            "no-fixed-endpoint",
            "`rke2_kubernetes_api_server_host`",
            ["# more", "rke2_kubernetes_api_server_host=api.example"],
        ),
        (vip.clone(), "guessed-interface", "`rke2_interface`", ["# more", "rke2_interface=eth0"]),
        (
            vip,
            "short-lease",
            "`rke2_kubevip_leaseduration: 15`",
            ["# more", "rke2_kubevip_leaseduration=15\nrke2_kubevip_renewdeadline=10"],
        ),
    ]);
}

#[test]
fn the_other_formats() {
    let [kops, sip, nodes, exoscale] = ["kops.yaml", "sip.yaml", "nodes.yaml", "exoscale.tfvars"].map(example);
    let label = "node-role.kubernetes.io/control-plane";
    follow([
        (
            edited(&kops, "role: Master", "role: Bastion"),
            "no-control-plane",
            "`role: ControlPlane`",
            ["role: Bastion", "role: ControlPlane"],
        ),
        (edited(&sip, "active: 3", "active: 2"), "even-control-plane", "`active`", ["active: 2", "active: 3"]),
        (
            edited(&sip, "nodeInterfaceId: ", "nodeInterfaceId: x"),
            "unknown-interface",
            "`nodeInterfaceId`",
            ["Id: x", "Id: "],
        ),
        (edited(&nodes, label, "other"), "no-control-plane", label, ["other", label]),
        (
            edited(&exoscale, "\"master\"", " \"worker\" "),
            "no-control-plane",
            "`node_type = \"master\"`",
            [" \"worker\" ", "\"master\""],
        ),
    ]);
}

#[test]
fn a_field_that_the_file_cannot_state_is_given_with_set() {
    let file = format!("{KUBESPRAY}loadbalancer_apiserver_type=haproxy\n");
    let found = diagnostic(&file, json!({}), "missing-domain").unwrap();
    assert!(text(&found["hint"]).contains("--set 'cluster.endpoint.domain=VALUE'") && found["location"].is_object());
    assert_eq!(diagnostic(&file, json!({"cluster.endpoint.domain": "api.example"}), "missing-domain"), None);
}

#[test]
fn a_variable_is_not_advised_for_a_balancer_that_set_has_chosen() {
    let file = format!("{KUBESPRAY}loadbalancer_apiserver_type=haproxy\n");
    for (kind, code) in [("kube-vip", "missing-vip"), ("nginx", "slow-failover")] {
        let found = diagnostic(&file, json!({"cluster.balancer.type": kind}), code).unwrap();
        assert!(text(&found["hint"]).contains("--set") && !text(&found["hint"]).contains('_'), "{found}");
    }
}
