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
