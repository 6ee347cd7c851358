//! The inventories of k3s-ansible and of the RKE2 roles.

use serde_json::{Value, json};

use crate::support::*;

const K3S: &str = "\
k3s_cluster:
  children:
    server: {hosts: {'192.0.2.[11:13]': }}
    agent: {hosts: {small: {ansible_host: 192.0.2.21}}}
  vars:
    k3s_version: v1.33.4+k3s1
    token: hunter22
";

const LABLABS: &str = "\
[masters]
a ansible_host=192.0.2.11
[workers]
b ansible_host=192.0.2.21
[k8s_cluster:children]
masters
workers
[k8s_cluster:vars]
rke2_ha_mode=true
rke2_api_ip=192.0.2.10
";

fn cluster(response: &Value) -> &Value {
    assert_eq!(errors(response), [""; 0]);
    &response["document"]["cluster"]
}

#[test]
fn k3s_has_a_balancer_only_if_its_endpoint_is_no_server() {
    for (endpoint, expected) in [
        ("\"{{ hostvars[groups['server'][0]]['ansible_host'] }}\"", json!(null)),
        ("192.0.2.12", json!(null)),
        ("192.0.2.10", json!({"address": "192.0.2.10"})),
        ("api.example", json!({"domain": "api.example"})),
    ] {
        let response = import(&format!("{K3S}    api_endpoint: {endpoint}\n"));
        assert_eq!((&cluster(&response)["endpoint"], &cluster(&response)["distribution"]), (&expected, &json!("k3s")));
        assert_eq!(codes(&response).contains(&"no-fixed-endpoint"), expected.is_null());
        assert_eq!(cluster(&response)["balancer"]["type"] == "external", !expected.is_null());
        assert_eq!(of_hosts(&response, "control-plane", "address"), ["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
        assert_eq!(of_hosts(&response, "worker", "name"), ["small"]);
        assert!(!response.to_string().contains("hunter22"));
    }
    assert_eq!(errors(&import(&format!("{K3S}    api_endpoint: '{{{{ vip | trim }}}}'\n"))), ["unresolved-expression"]);
}

#[test]
fn groups_may_have_other_names() {
    let renamed = edited(K3S, "server:", "brains:") + "    server_group: brains\n";
    assert_eq!(of_hosts(&import(&renamed), "control-plane", "name").len(), 3);
    let typed =
        "all: {children: {big: {hosts: {a: {rke2_type: server, ansible_host: 192.0.2.11}, b: {rke2_type: agent}}}}}";
    assert_eq!(["control-plane", "worker"].map(|role| of_hosts(&import(typed), role, "name").concat()), ["a", "b"]);
}

#[test]
fn techno_tims_kube_vip_is_checked_against_its_metallb() {
    let file = example("k3s-ansible.ini");
    let response = import(&file);
    assert_eq!(
        cluster(&response)["balancer"],
        json!({"type": "kube-vip", "image": "ghcr.io/kube-vip/kube-vip:v1.0.3"})
    );
    assert_eq!(of_hosts(&response, "control-plane", "interface"), ["eth0"; 3]);

    let clashing = edited(&file, "=192.0.2.200-", "=192.0.2.2-");
    assert_eq!(errors(&import(&clashing)), ["vip-in-service-pool"]);
    let without_metallb = import(&format!("{clashing}kube_vip_lb_ip_range=192.0.2.80-192.0.2.90\n"));
    assert_eq!(cluster(&without_metallb)["balancer"]["env"], json!({"svc_enable": "true"}));

    let routed = import(&format!("{file}kube_vip_arp=false\nkube_vip_bgp=true\nkube_vip_bgp_peeraddress=192.0.2.1\n"));
    assert_eq!(
        cluster(&routed)["balancer"]["bgp"],
        json!({"as": 64513, "peers": [{"address": "192.0.2.1", "as": 64512}]})
    );
}

#[test]
fn lablabss_kube_vip_keeps_the_roles_defaults() {
    let with_kube_vip = format!("{LABLABS}rke2_ha_mode_kubevip=true\n");
    assert_eq!(cluster(&import(&with_kube_vip))["balancer"], json!({"type": "external"}), "keepalived wins");

    let response = import(&format!("{with_kube_vip}rke2_ha_mode_keepalived=false\nrke2_kubevip_svc_enable=no\n"));
    let balancer = &cluster(&response)["balancer"];
    assert_eq!(balancer["lease"], json!({"duration": 5, "renewDeadline": 3, "retryPeriod": 1}));
    assert_eq!([&balancer["env"]["svc_enable"], &balancer["env"]["prometheus_server"]], ["false", ":2112"]);
    assert_eq!(cluster(&response)["distribution"], "rke2");
}

#[test]
fn rancherfederals_nodes_have_their_own_addresses() {
    let response = import(
        "\
rke2_cluster:
  vars: {rke2_kubernetes_api_server_host: api.example, rke2_install_version: v1.33.4+rke2r1}
  children:
    rke2_servers:
      hosts:
        a: {ansible_host: 203.0.113.11, node_ip: 192.0.2.11}
        b: {host_rke2_config: {node-ip: '2001:db8::12,192.0.2.12', token: '{{ vault | trim }}'}}
        c: {ansible_host: 192.0.2.13}
",
    );
    assert_eq!(cluster(&response)["endpoint"]["domain"], "api.example");
    assert_eq!(of_hosts(&response, "control-plane", "address"), ["192.0.2.11", "192.0.2.12", "192.0.2.13"]);
    assert_eq!(of_hosts(&response, "control-plane", "address6"), ["", "2001:db8::12", ""]);
}

#[test]
fn a_kubespray_inventory_stays_kubesprays_whatever_it_mentions() {
    let file = example("kubespray-ini.ini");
    assert_eq!(
        import(&format!("# moved from k3s_cluster and rke2_servers\n{file}"))["document"],
        import(&file)["document"]
    );
}

#[test]
fn groups_that_any_installer_may_have_are_not_taken_for_rke2s() {
    assert_eq!(errors(&import("[masters]\na ansible_host=192.0.2.11\n[workers]\nb\n")), ["no-control-plane"]);
}
