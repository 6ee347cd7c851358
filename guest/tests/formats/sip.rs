use serde_json::{Value, json};

use crate::support::*;

fn changed(edits: &[(&str, &str)]) -> Value {
    import(&edits.iter().fold(example("sip.yaml"), |text, (old, new)| edited(&text, old, new)))
}

fn chosen(response: &Value) -> Vec<&str> {
    of_hosts(response, "control-plane", "name")
}

const SECOND: &str = "name: metal-2\n  labels: {";

#[test]
fn the_choice_does_not_depend_on_the_order_of_the_input() {
    let text = example("sip.yaml");
    let reversed = text.rsplit("---\n").collect::<Vec<_>>().join("---\n");
    assert_eq!(chosen(&import(&text)), ["metal-1", "metal-3", "metal-4"]);
    assert_eq!(import(&reversed)["document"], import(&text)["document"]);
}

#[test]
fn a_labelled_host_is_kept_and_holds_its_rack() {
    for labels in [
        "sip.airshipit.org/cluster-namespace: tenants, sip.airshipit.org/cluster-name: tenant-a, sip.airshipit.org/node-type: ControlPlane",
        "sip.airshipit.org/cluster: tenants_tenant-a, sip.airshipit.org/node-type: ControlPlane",
        "sip.airshipit.org/workload-cluster: tenant-a, sip.airshipit.org/node-type: master",
    ] {
        assert_eq!(chosen(&changed(&[(SECOND, &format!("{SECOND}{labels}, "))])), ["metal-2", "metal-3", "metal-4"]);
    }
}

#[test]
fn hosts_that_cannot_serve_are_passed_over() {
    const FIRST: &str = "name: metal-1\n  labels: {";
    for replacement in [
        format!("{FIRST}sip.airshipit.org/cluster-namespace: others, sip.airshipit.org/cluster-name: tenant-a, "),
        format!("annotations: {{baremetalhost.metal3.io/paused: ''}}\n  {FIRST}"),
    ] {
        let response = changed(&[(FIRST, &replacement)]);
        assert_eq!((chosen(&response), codes(&response)), (vec!["metal-2", "metal-3", "metal-4"], vec![]));
    }
    let expressions = "matchExpressions: [{key: example.org/rack, operator: NotIn, values: [r1, r3]}, {key: x, operator: DoesNotExist}]";
    let response =
        changed(&[("matchLabels: {example.org/flavor: control-plane}", expressions), ("active: 3", "active: 1")]);
    assert_eq!(chosen(&response), ["metal-3"]);
}

#[test]
fn standby_hosts_are_backends_but_no_members_of_etcd() {
    let response = changed(&[("active: 3, standby: 0", "active: 2, standby: 1")]);
    assert_eq!((chosen(&response).len(), codes(&response)), (3, vec!["even-control-plane"]));
    assert!(!codes(&changed(&[("active: 3, standby: 0", "active: 1, standby: 1")])).contains(&"even-control-plane"));
}

#[test]
fn a_faulty_secret_is_an_error_for_its_host() {
    let secret = "{name: metal-3-network}\nstringData:\n  networkData:";
    let cases = [
        ("metadata: {name: metal-3-network}", "metadata: {name: other}", "missing-static-assignment"),
        (
            "metadata: {name: metal-3-network}",
            "metadata: {name: metal-3-network, namespace: b}",
            "missing-static-assignment",
        ),
        ("Data: {name: metal-3-network}", "Data: {name: metal-3-network, namespace: b}", "missing-static-assignment"),
        (secret, "{name: metal-3-network}\nstringData:\n  other:", "missing-static-assignment"),
        (secret, "{name: metal-3-network}\ndata:\n  value:", "invalid-value"),
        ("type: ipv4, ip_address: 192.0.2.13", "type: ipv4_dhcp, ip_address: 192.0.2.13", "missing-static-assignment"),
    ];
    for (old, new, code) in cases {
        let response = changed(&[(old, new)]);
        assert_eq!((codes(&response), &response["diagnostics"][0]["host"]), (vec![code], &json!("metal-3")), "{new}");
    }
}

#[test]
fn a_faulty_cluster_is_an_error() {
    let cases = [
        ("active: 3", "active: 4", "not-enough-hosts"),
        ("      count: {active: 3, standby: 0}\n", "", "missing-field"),
        ("matchLabels: {example.org/flavor: control-plane}", "example.org/flavor: control-plane", "invalid-value"),
        ("  services:\n", "  services:\n    jumpHost: [{nodePort: 30001}]\n", "port-conflict"),
        (
            "  services:\n",
            "  services:\n    loadBalancerWorker: [{nodePortRange: {start: 30009, end: 30002}}]\n",
            "invalid-value",
        ),
        (
            "      - nodePort: 30001\n",
            "      - nodePort: 30002\n        nodeInterfaceId: oam-ipv4\n      - nodePort: 30001\n",
            "invalid-value",
        ),
    ];
    for (old, new, code) in cases {
        assert_eq!(errors(&changed(&[(old, new)])).first(), Some(&code), "{new}");
    }
}

#[test]
fn an_early_shape_gives_the_same_cluster() {
    let early = changed(&[
        ("    ControlPlane:\n      labelSelector:\n", "    master:\n"),
        ("  matchLabels: {example.org/flavor: control-plane}", "vm-flavor: example.org/flavor=control-plane"),
        ("topologyKey: example.org/rack", "spreadTopology: per-rack"),
        ("example.org/rack", "sip.airshipit.org/rack"),
        (
            "  services:\n    loadBalancerControlPlane:\n      - ",
            "  infra:\n      - serviceType: loadbalancer\n        ",
        ),
    ]);
    assert_eq!((chosen(&early), codes(&early)), (vec!["metal-1", "metal-3", "metal-4"], vec!["obsolete-schema"]));
    assert_eq!(early["document"]["cluster"], changed(&[])["document"]["cluster"]);
}

#[test]
fn a_data_template_matters_only_for_machines_that_may_be_backends() {
    for (cluster, selector, matters) in [
        ("null", "{}", true),
        ("null", "{sip.airshipit.org/node-type: ControlPlane}", true),
        ("null", "{example.org/kind: storage}", false),
        ("another", "{}", false),
    ] {
        let templates = format!(
            "---\n{{kind: Metal3DataTemplate, metadata: {{name: d}}, spec: {{clusterName: {cluster}, networkData: {{links: {{}}}}}}}}\n\
             ---\n{{kind: Metal3MachineTemplate, spec: {{template: {{spec: {{dataTemplate: {{name: d}}, hostSelector: {{matchLabels: {selector}}}}}}}}}}}\n"
        );
        assert_eq!(
            errors(&import(&(example("sip.yaml") + &templates))) == ["overwritten-network-data"],
            matters,
            "{selector}"
        );
    }
}

/// One control-plane host in each of these namespaces, with this name and this setting of its interface.
fn site(count: usize, hosts: &[(&str, &str, &str)]) -> String {
    let host = |(namespace, name, setting): &(&str, &str, &str)| {
        let metadata = format!("metadata: {{name: {name}, namespace: {namespace}}}");
        let data = format!("stringData: {{networkData: '{{version: 2, ethernets: {{oam: {{{setting}}}}}}}'}}");
        format!(
            "---\n{{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, {metadata}, spec: {{networkData: {{name: {name}}}}}}}\n\
             ---\n{{apiVersion: v1, kind: Secret, {metadata}, {data}}}\n"
        )
    };
    let spec = json!({
        "nodes": {"ControlPlane": {"count": {"active": count}}},
        "services": {"loadBalancerControlPlane": [{"nodePort": 30001, "nodeInterfaceId": "oam", "clusterIP": "198.51.100.10"}]},
    });
    let cluster = json!({"apiVersion": "airship.airshipit.org/v1", "kind": "SIPCluster", "metadata": {"name": "t"}, "spec": spec});
    format!("---\n{cluster}\n") + &hosts.iter().map(host).collect::<String>()
}

#[test]
fn a_spare_stands_in_for_a_host_with_no_static_address() {
    let hosts = [("default", "a", "dhcp4: true"), ("default", "b", "addresses: [192.0.2.12/24]")];
    let response = import(&site(1, &hosts));
    assert_eq!((chosen(&response), errors(&response)), (vec!["b"], vec![]));
    assert!(codes(&response).contains(&"passed-over-host"));
    assert_eq!(errors(&import(&site(2, &hosts))), ["missing-static-assignment"]);
}

#[test]
fn hosts_of_one_name_in_two_namespaces_are_two_and_keep_their_labels() {
    let hosts = [("r1", "a", "addresses: [192.0.2.11/24]"), ("r2", "a", "addresses: [192.0.2.12/24]")];
    let side = |count| request("render", &[("site.yaml", &site(count, &hosts))]);
    let labelled = |response: &Value| {
        let steps = list(&response["plan"]).iter().filter(|step| step["action"] == "label");
        let objects = steps
            .flat_map(|step| list(&step["objects"]).iter().map(|it| json!([step["id"], it["namespace"], it["name"]])));
        objects.collect::<Value>()
    };
    let both = json!([["label-control-plane", "r1", "a"], ["label-control-plane", "r2", "a"]]);
    assert_eq!(labelled(&call(&side(2))), both);
    let grown =
        call(&json!({"op": "diff", "old": {"sources": side(1)["sources"]}, "new": {"sources": side(2)["sources"]}}));
    assert_eq!((errors(&grown), labelled(&grown)), (vec![], both));
}

#[test]
fn a_chosen_hosts_network_data_counts_once_toward_the_limit() {
    let host = |number| {
        let metadata =
            json!({"name": format!("metal-{number}"), "labels": {"site": "a", "rack": format!("r{number}")}});
        json!({"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost", "metadata": metadata, "spec": {"networkData": {"name": "shared"}}})
    };
    let nodes = json!({"ControlPlane": {"labelSelector": {"matchLabels": {"site": "a"}}, "topologyKey": "rack", "count": {"active": 5}}});
    let services = json!({"loadBalancerControlPlane": [{"nodePort": 30001, "nodeInterfaceId": "oam"}]});
    let cluster = json!({"apiVersion": "airship.airshipit.org/v1", "kind": "SIPCluster", "metadata": {"name": "a"}, "spec": {"nodes": nodes, "services": services}});
    // Five copies come to 35 MiB.
    let data = json!({"version": 2, "ethernets": {"oam": {"addresses": ["192.0.2.11/24"]}}}).to_string()
        + &" ".repeat(7 << 20);
    let secret = json!({"kind": "Secret", "metadata": {"name": "shared"}, "stringData": {"networkData": data}});
    let items: Vec<_> = (1..=5).map(host).chain([cluster, secret]).collect();
    let response = call(&request("check", &[("site", &json!({"kind": "List", "items": items}).to_string())]));
    assert!(
        codes(&response).contains(&"duplicate-address") && !codes(&response).contains(&"limit-exceeded"),
        "{:?}",
        codes(&response)
    );
}
