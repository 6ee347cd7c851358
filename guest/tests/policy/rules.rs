use serde_json::{Value as Json, json};

use crate::{assert_has, call, only, with_code};

fn check(rules: Json) -> Json {
    call(json!({"op": "check", "policy": {"rules": rules}}), "haproxy", "")
}

fn offenders(response: &Json, code: &str) -> Vec<String> {
    with_code(response, code).iter().map(|diagnostic| diagnostic["host"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_rule_for_hosts_points_at_each_offender() {
    let response = check(json!([{
        "code": "needs-rack", "for": "host", "when": "'control-plane' in host.roles", "assert": "'rack' in host.labels",
        "severity": "warning", "message": "{{ host.name }} has\nno rack", "hint": "Ask who runs {{ cluster.name }}.",
    }]));
    assert_eq!(only(&response, "needs-rack"), "23: cp-3 has no rack. Ask who runs quay.");
    let diagnostic = with_code(&response, "needs-rack")[0];
    assert_eq!([&diagnostic["path"], &diagnostic["host"], &diagnostic["severity"]], ["hosts[2]", "cp-3", "warning"]);
    assert_eq!(response["ok"], true);
}

#[test]
fn a_rule_is_by_default_an_error_about_the_cluster() {
    let response = check(json!([{"code": "big", "assert": "hosts | length > 5"}]));
    assert_has(
        &only(&response, "big"),
        "the cluster breaks the rule `big`. Your policy requires `hosts | length > 5`.",
    );
    assert_eq!(response["ok"], false);
}

#[test]
fn a_missing_label_is_no_error_and_absent_hosts_are_left_out() {
    let response = check(json!([{"code": "a", "for": "host", "assert": "host.labels.rack == 'a'"}]));
    assert_eq!(offenders(&response, "a"), ["cp-2", "cp-3", "node-1", "node-2"]);
}

#[test]
fn these_expressions_are_true() {
    let expressions = [
        "'192.0.2.11' | in_subnet('192.0.2.0/24') and '192.0.3.1' is not in_subnet('192.0.2.0/24')",
        "'192.0.2.11/16' is in_subnet('192.0.2.0/24') and '192.0.0.0/16' is not in_subnet('192.0.0.0/24')",
        "'2001:db8::1' is in_subnet(['10.0.0.0/8', '2001:db8::/32']) and '::1' is not in_subnet('0.0.0.0/0')",
        "none is not in_subnet('0.0.0.0/0') and none | subnet is none and '10.0.0.1' | subnet is none",
        "'10.0.0.0/8' is overlaps(cluster.podSubnets) and '10.244.1.0/24' is overlaps(cluster.podSubnets)",
        "cluster.podSubnets | select('overlaps', cluster.serviceSubnets) | list == []",
        "'192.0.2.11/26' | subnet == '192.0.2.0/26' and '192.0.2.11/26' | address == '192.0.2.11'",
        "'192.0.2.11/26' | netmask == '255.255.255.192' and '::1/64' | prefix_length == 64",
        "'::1' | ip_version == 6 and '::1' is ipv6 and '10.0.0.1' is ipv4 and '::1' is not ipv4",
        "'172.16.0.1' is private and 'fd00::1' is private and '192.0.2.1' is not private",
        "'::1' | with_port(6443) == '[::1]:6443' and '10.0.0.1/8' | with_port(1) == '10.0.0.1:1'",
        "hosts[1].addresses == ['192.0.2.12/24', '2001:db8::12/64'] and hosts[1].subnet == '192.0.2.0/24'",
        "hosts | selectattr('runsBalancer') | map(attribute='name') | join(' ') == 'node-1 node-2'",
        "hosts[:2] | groupby('labels.rack') | map(attribute='grouper') | list == ['a', 'b']",
        "hosts[0].name is eq hosts[0].name and (hosts)[0].name[:2] == 'cp' and 'a'in hosts[0].labels['rack']",
        "2 * (1 + 2) * -(hosts[0].roles|length) == -6 and [1] * 2 == [1, 1] and (1, 2) * 2 == (1, 2, 1, 2)",
        "cluster.balancer.type == 'haproxy' and cluster.endpoint.port == 6443 and cluster.endpoint.address is none",
    ];
    for expression in expressions {
        let response = check(
            json!([{"code": "holds", "assert": expression}, {"code": "fails", "assert": format!("not ({expression})")}]),
        );
        let errors = response["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
        assert_eq!(errors.map(|found| &found["code"]).collect::<Vec<_>>(), ["fails"], "{expression}\n{response}");
    }
}

#[test]
fn a_broken_rule_is_reported_once_and_says_what_to_change() {
    let cases = [
        ("host", "host.adress is defined", "`host` has no field `adress`. Did you mean `address`?"),
        ("host", "true or cluster.endpoint.prot", "Did you mean `port`?"),
        ("cluster", "host.name", "Add `for: host`"),
        ("cluster", "clutser.name", "Did you mean `cluster`?"),
        ("host", "host.address | in_subnt('10.0.0.0/8')", "no filter `in_subnt`. Did you mean `in_subnet`?"),
        ("host", "host.address is privat", "Did you mean `private`?"),
        ("host", "host.name is ipv4", "on cp-1, line 1: `cp-1` is not an address"),
        ("host", "{{ host.name }}", "Leave out the `{{`"),
        ("host", "host.name ==", "`assert` of the rule `mine`, line 1"),
        ("host", "true) %}{% endif %}{% if (true", "line 1"),
    ];
    for (subject, assertion, wanted) in cases {
        let response = check(json!([{"code": "mine", "for": subject, "assert": assertion}]));
        assert_has(&only(&response, "invalid-template"), wanted);
    }
    let response = check(json!([{"code": "mine", "assert": "true", "message": "{{ cluster.nmae }}"}]));
    assert_has(&only(&response, "invalid-template"), "`message` of the rule");
}

#[test]
fn a_fault_points_at_its_line_in_the_file() {
    let policy =
        "policy:\n  rules:\n    - code: mine\n      assert: |\n        cluster.name and\n        cluster.nmae\n";
    let response = call(json!({"op": "check"}), "haproxy", policy);
    assert_has(&only(&response, "invalid-template"), "6: `assert` of the rule `mine`, line 2");
    assert_eq!(with_code(&response, "invalid-template")[0]["location"]["column"], 17);
}

#[test]
fn a_rule_needs_an_assertion_and_a_code_of_its_own() {
    assert_has(&only(&check(json!([{"code": "mine"}])), "missing-field"), "no `assert`");
    assert_has(&only(&check(json!([{"assert": "true"}])), "missing-field"), "no `code`");
    let rule = |code| json!({"code": code, "assert": "true"});
    assert_has(&only(&check(json!([rule("duplicate-host")])), "invalid-value"), "built-in");
    assert_has(&only(&check(json!([rule("mine"), rule("mine")])), "invalid-value"), "two rules");
}

#[test]
fn the_rules_of_several_files_add_up() {
    let request = json!({"op": "check", "policy": {"rules": [{"code": "team", "assert": "false"}]}});
    let response = call(request, "haproxy", "policy: {rules: [{code: local, assert: 'false'}]}");
    assert_eq!([with_code(&response, "team").len(), with_code(&response, "local").len()], [1, 1]);
}

#[test]
fn a_rule_sees_no_secret() {
    let rules = [("a", "{{ cluster }}"), ("b", "{{ hosts[2] }}")]
        .map(|(code, message)| json!({"code": code, "assert": "false", "message": message}));
    for balancer in ["keepalived", "kube-vip"] {
        let request =
            json!({"op": "check", "policy": {"rules": rules}, "set": {"hosts[cp-3].labels.bmc-password": "zq7"}});
        let response = call(request, balancer, "");
        assert_has(&only(&response, "b"), "bmc-password");
        assert!(!response.to_string().contains("zq7"), "{response}");
    }
}

#[test]
fn a_rule_that_many_hosts_break_counts_the_rest() {
    let hosts: Json = (0..1_005).map(|number| json!({"name": format!("h{number}"), "roles": []})).collect();
    let policy = json!({"rules": [{"code": "mine", "for": "host", "assert": "host.name is startingwith('cp')"}]});
    let response = call(json!({"op": "check", "hosts": hosts, "policy": policy}), "external", "");
    let found = with_code(&response, "mine");
    assert_eq!(found.len(), 1_001);
    assert!(found.iter().any(|found| found["message"] == "this rule finds 6 more"));
}

#[test]
fn the_example_in_the_docs_finds_what_it_says() {
    let example =
        include_str!("../../../docs/policy.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let response = call(json!({"op": "check"}), "haproxy", example);
    assert_eq!(offenders(&response, "needs-rack"), ["cp-3"]);
    assert_eq!(offenders(&response, "outside-server-network"), ["node-2"]);
    assert_eq!(with_code(&response, "too-few-racks").len(), 1);
}

#[test]
fn a_rule_sees_every_field_with_its_default_but_no_secret() {
    for (balancer, assertion) in [
        ("haproxy", "cluster.balancer.image is endingwith '-alpine' and cluster.balancer.timeouts.idle == '2h'"),
        ("nginx", "cluster.balancer.timeouts.idle == '4h'"),
        ("haproxy", "cluster.balancer.routerId is none and cluster.balancer.lease.duration is none"),
        ("keepalived", "cluster.balancer.routerId is number and cluster.balancer.authPass is none"),
        ("kube-vip", "cluster.balancer.lease.duration == 15 and cluster.balancer.env.unset is undefined"),
        (
            "haproxy",
            "cluster.ipvs.excludeCIDRs == [] and cluster.endpoint.floating is none and hosts[0].ssh.user is none",
        ),
    ] {
        let rules =
            json!([{"code": "holds", "assert": assertion}, {"code": "fails", "assert": format!("not ({assertion})")}]);
        let response = call(json!({"op": "check", "policy": {"rules": rules}}), balancer, "");
        assert_eq!(
            ["holds", "fails"].map(|code| with_code(&response, code).len()),
            [0, 1],
            "{}",
            response["diagnostics"]
        );
    }
    assert_has(
        &only(&check(json!([{"code": "a", "assert": "cluster.balancer.timeouts.idel"}])), "invalid-template"),
        "`idle`",
    );
}

#[test]
fn a_rule_can_repeat_no_password() {
    let rules = json!([{"code": "shows", "assert": "false", "message": "{{ cluster.balancer.env }} {{ cluster.balancer.bgp }}"}]);
    let balancer = json!({
        "env": {"my_token": "hunter22", "HTTPS_PROXY": "http://ops:hunter22@proxy.example", "plain": "visible"},
        "bgp": {"peers": [{"address": "192.0.2.1", "as": 1, "password": "hunter22"}]},
    });
    let response =
        call(json!({"op": "check", "policy": {"rules": rules}, "cluster": {"balancer": balancer}}), "kube-vip", "");
    assert_has(&only(&response, "shows"), "visible");
    assert!(!response.to_string().contains("hunter22"));
}

#[test]
fn a_policy_inside_the_checked_folder_is_read_once() {
    let text = "policy: {rules: [{code: never, assert: 'false'}]}";
    let sources = json!([
        {"name": "site/cluster.yaml", "text": crate::cluster("haproxy"), "fromFolder": true},
        {"name": "site/policy.yaml", "text": text, "fromFolder": true},
        {"name": "./site/policy.yaml", "text": text, "policy": true},
    ]);
    let response = json!(fairlead::call(json!({"op": "check", "sources": sources}).to_string().as_bytes()));
    assert_eq!(["never", "invalid-value"].map(|code| with_code(&response, code).len()), [1, 0], "{response}");
}
