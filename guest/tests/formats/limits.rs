//! A small file cannot stand for unbounded work.

use crate::support::*;

#[test]
fn ranges_and_counts_add_up_to_the_host_limit() {
    let files = [
        "[kube_node]\nn[1:100001]\n".to_owned(),
        "[kube_node]\na[1:60000]\nb[1:60000]\n".into(),
        "kube_node: {hosts: {'r[1:999]-n[1:999]': }}".into(),
        edited(&example("kubekey.yaml"), "node[4:5]", "node[4:200000]"),
        edited(&example("kops.yaml"), "minSize: 2", "minSize: 99998"),
    ];
    for file in files {
        assert_eq!(errors(&import(&file)), ["limit-exceeded"], "{file}");
    }
}

#[test]
fn nesting_and_merging_are_bounded() {
    let chain: String = (0..3_000).map(|group| format!("[g{}:children]\ng{group}\n", group + 1)).collect();
    let files = [
        format!("machines = {}", "[".repeat(100_000)),
        format!("[kube_node]\n[g0]\nn[1:3000]\n{chain}"),
        "hosts: [{name: a}]\n---\n".repeat(10_000),
    ];
    for file in files {
        assert_eq!(errors(&import(&file)), ["limit-exceeded"], "{}", &file[..40]);
    }
}

#[test]
fn each_rule_lists_so_many_faults_and_counts_the_rest() {
    let host = "hosts: [{name: a, address: 192.0.2.1, roles: [control-plane]}]\n";
    let many = |line: fn(usize) -> String| (0..1_500).map(line).collect::<String>();
    for (file, code) in [
        (edited(host, "control-plane", &"1,".repeat(1_500)), "invalid-value"),
        (format!("{host}cluster:\n{}", many(|at| format!("  field{at}: 1\n"))), "unknown-field"),
        (format!("{host}x-a: 1\n{}", many(|_| "x-a: 1\n".into())), "invalid-syntax"),
        (
            format!("hosts:\n{}", many(|at| format!("- {{name: h{at}, roles: control-plane}}\n"))),
            "missing-static-assignment",
        ),
    ] {
        let response = import(&file);
        assert_eq!(errors(&response), [code; 1_001]);
        assert!(response.to_string().contains("this rule finds 500 more"), "{code}");
    }
}

#[test]
fn too_many_unicast_peers_are_the_only_fault() {
    let cluster = "cluster: {interface: eth0, endpoint: {address: 10.1.0.1, port: 8443}, balancer: {type: keepalived, unicast: true}}";
    let host =
        |at: usize| format!("- {{name: h{at}, roles: control-plane, address: 10.0.{}.{}/8}}\n", at / 250, 1 + at % 250);
    let file = format!("{cluster}\nhosts:\n{}", (0..257).map(host).collect::<String>());
    assert_eq!(errors(&call(&request("render", &[("input", &file)]))), ["limit-exceeded"]);
}
