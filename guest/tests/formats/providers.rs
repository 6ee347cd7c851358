//! kops, DigitalOcean, Exoscale and KubeKey 4.

use serde_json::json;

use crate::support::*;

#[test]
fn kops_names_its_balancer_and_its_tag() {
    let response = import(&example("kops.yaml"));
    let balancer = &response["document"]["cluster"]["balancer"];
    assert_eq!(balancer["name"], "api-prod-example-org");
    assert_eq!(balancer["dropletTag"], "KubernetesCluster-Master:prod-example-org");
    assert_eq!(response["document"]["observed"]["digitalocean"]["meta"]["total"], 0);

    let newer = edited(&example("kops.yaml"), "cloudProvider: digitalocean", "cloudProvider: {do: {}}");
    let newer = edited(&edited(&newer, "  subnets:\n", "  networking:\n   subnets:\n"), "v1alpha2", "v1alpha3");
    assert_eq!(import(&newer)["document"], response["document"]);
}

#[test]
fn a_faulty_kops_cluster_is_an_error() {
    let cases = [
        ("region: fra1", "zone: fra1", "missing-field"),
        ("  subnets:\n", "  subnets:\n    - {region: ams3}\n", "invalid-value"),
        ("  api:\n", "  networkID: a\n  networkCIDR: 10.0.0.0/16\n  api:\n", "invalid-value"),
        ("  api:\n", "  networkCIDR: 172.0.0.0/16\n  api:\n", "invalid-value"),
        ("cloudProvider: digitalocean", "cloudProvider: aws", "unknown-format"),
    ];
    for (old, new, code) in cases {
        assert_eq!(errors(&import(&edited(&example("kops.yaml"), old, new))).first(), Some(&code), "{new}");
    }
}

#[test]
fn pages_of_a_listing_are_gathered_and_choose_no_balancer_over_another_files() {
    let page = r#"{"load_balancers": [], "meta": {"total": 0}}"#;
    let response = import_all(&[("kubekey", &example("kubekey.yaml")), ("1", page), ("2", page)]);
    assert_eq!(list(&response["document"]["observed"]["digitalocean"]).len(), 2);
    assert_eq!(response["document"]["cluster"]["balancer"]["type"], "haproxy");
}

#[test]
fn tfvars_as_json_give_the_same_document() {
    let machine = json!({"node_type": "master", "boot_disk": {"root_partition_size": 50, "ceph_partition_size": 30}});
    let as_json = json!({"prefix": "prod", "machines": {"cp-1": machine}}).to_string();
    let as_hcl = format!("prefix = \"pr\\u006fd\" // note\n/* note */ machines = {{ cp-1 = {machine}, }}");
    let as_hcl = edited(&as_hcl, "/* note */ ", "/* note */\n");
    assert_eq!(import(&as_json)["document"]["hosts"][0]["disk"], json!({"rootGiB": 50, "cephGiB": 30}));
    assert_eq!(import(&as_hcl)["document"], import(&as_json)["document"]);
}

#[test]
fn machines_merge_with_the_inventory_that_terraform_wrote() {
    let inventory = "[kube_control_plane]\nprod-cp-1 ip=10.0.10.1\nprod-cp-2 ip=10.0.10.2\nprod-cp-3 ip=10.0.10.3\n";
    let response = import_all(&[("t/default.tfvars", &example("exoscale.tfvars")), ("t/inventory.ini", inventory)]);
    assert_eq!(of_hosts(&response, "control-plane", "address"), ["10.0.10.1", "10.0.10.2", "10.0.10.3"]);
    assert_eq!(response["document"]["hosts"][0]["disk"]["rootGiB"], 50);
}

#[test]
fn kubekey_4_takes_both_spellings_of_kube_vip_and_a_private_registrys_tag() {
    let switches = json!({"svc_enable": "true", "lb_enable": "true"});
    for kind in ["kube_vip", "kube-vip"] {
        let settings = format!(
            "type: {kind}\n      port: '{{{{ .kubernetes.apiserver.port }}}}'\n      kube_vip: {{address: 192.0.2.10, mode: ARP}}"
        );
        let config = edited(&example("kubekey-v4.yaml"), "type: haproxy", &settings);
        let cluster = &import(&format!("{config}  image_registry: {{auth: {{registry: hub.example.org}}}}\n"))["document"]
            ["cluster"];
        assert_eq!(
            cluster["balancer"],
            json!({"type": "kube-vip", "image": "hub.example.org/plndr/kube-vip:v0.7.2", "mode": "arp", "env": switches})
        );
        assert_eq!(cluster["endpoint"], json!({"domain": "api.prod.example", "address": "192.0.2.10", "port": 6443}));
    }
}

#[test]
fn a_faulty_kubekey_4_file_is_an_error() {
    let cases = [
        ("[worker-1]", "[worker-2]", "undefined-host"),
        ("type: haproxy", "type: kubevip", "invalid-value"),
        ("192.0.2.11}", "'{{ .connector.host }}'}", "unresolved-expression"),
    ];
    for (old, new, code) in cases {
        assert_eq!(errors(&import(&edited(&example("kubekey-v4.yaml"), old, new))), [code], "{new}");
    }
}

#[test]
fn kops_has_roles_for_the_parts_of_a_control_plane() {
    for role in ["Etcd", "Scheduler", "KubeControllerManager"] {
        let response = import(&edited(&example("kops.yaml"), "role: Node", &format!("role: {role}")));
        assert_eq!((errors(&response), of_hosts(&response, "etcd", "name").is_empty()), (vec![], role != "Etcd"));
    }
}

#[test]
fn a_file_that_is_given_twice_is_read_once() {
    for name in ["kops.yaml", "sip.yaml", "kubekey-v4.yaml"] {
        let file = example(name);
        let twice = import_all(&[("site/input", &file), ("/srv/site/input", &file)]);
        assert_eq!((&twice["document"], codes(&twice)), (&import(&file)["document"], codes(&import(&file))));
    }
}

#[test]
fn a_bare_list_that_fills_a_page_may_be_only_the_first() {
    let is_incomplete = |lists: &[std::ops::Range<usize>]| {
        let other =
            |number| json!({"id": format!("id-{number}"), "name": format!("other-{number}"), "forwarding_rules": []});
        let texts: Vec<_> =
            lists.iter().map(|list| list.clone().map(other).collect::<serde_json::Value>().to_string()).collect();
        let document = read("examples/digitalocean.yaml");
        let files: Vec<_> =
            [("document", &*document)].into_iter().chain(texts.iter().map(|it| ("list", &**it))).collect();
        codes(&call(&request("render", &files))).contains(&"incomplete-listing")
    };
    assert_eq!(
        [19, 20, 21, 200].map(|length| is_incomplete(std::slice::from_ref(&(0..length)))),
        [false, true, false, true]
    );
    assert!(is_incomplete(&[0..20, 20..40]) && !is_incomplete(&[0..20, 20..25]));
}
