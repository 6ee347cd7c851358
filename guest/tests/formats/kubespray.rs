use serde_json::json;

use crate::support::*;

const HOSTS: &str = "[kube_control_plane]\ncp-1 ip=192.0.2.11\n[kube_node]\nworker-1\n";

fn with_variables(variables: &str) -> serde_json::Value {
    import_all(&[("i/hosts.ini", HOSTS), ("i/group_vars/all.yml", variables)])
}

#[test]
fn an_inventory_alone_is_checked_but_needs_a_balancer_to_render() {
    assert_eq!(call(&request("check", &[("hosts", HOSTS)]))["ok"], true);
    let mut render = request("render", &[("hosts", HOSTS)]);
    assert!(call(&render)["diagnostics"].to_string().contains("--set cluster.balancer.type="));
    render["set"] = json!({"cluster.balancer.type": "haproxy"});
    assert!(call(&render)["artifacts"].to_string().contains("192.0.2.11:6443"));
}

#[test]
fn the_listing_of_an_inventory_gives_what_the_inventory_does() {
    let [inventory, listing] =
        ["kubespray-ini.ini", "ansible-inventory.json"].map(|name| call(&request("render", &[(name, &example(name))])));
    assert_eq!(inventory["ok"], true);
    assert_eq!(inventory["artifacts"], listing["artifacts"]);
}

#[test]
fn variables_have_ansibles_precedence() {
    let groups = "[a]\ncp-1\n[b]\ncp-1\n[kube_control_plane:children]\na\nb\n";
    let weakest_first = [
        ("i/1.ini", "[all:vars]\nip=ADDRESS"),
        ("i/2.ini", "[k8s_cluster:vars]\nip=ADDRESS"),
        ("i/3.ini", "[a:vars]\nip=ADDRESS"),
        ("i/4.ini", "[b:vars]\nip=ADDRESS"),
        ("i/group_vars/all", "ip: ADDRESS"),
        ("i/group_vars/kube_control_plane/net.yml", "ip: ADDRESS"),
        ("i/5.ini", "[a]\ncp-1 ip=ADDRESS"),
        ("i\\host_vars\\cp-1.yaml", "ip: ADDRESS"),
    ];
    let texts =
        weakest_first.iter().zip(1..).map(|((_, text), number)| text.replace("ADDRESS", &format!("192.0.2.{number}")));
    let texts: Vec<_> = texts.collect();
    for count in 1..=texts.len() {
        let mut files: Vec<_> =
            weakest_first.iter().zip(&texts).take(count).map(|((name, _), text)| (*name, &**text)).rev().collect();
        files.push(("i/hosts", groups));
        assert_eq!(of_hosts(&import_all(&files), "control-plane", "address"), [format!("192.0.2.{count}")]);
    }
}

#[test]
fn a_folders_other_files_do_no_harm() {
    let response = import_all(&[
        ("i/hosts.ini", HOSTS),
        ("i/hosts.ini.bak", "[kube_node]\nold-1\n"),
        ("i/ansible.cfg", "[defaults]\nforks = 10\n"),
        ("i/group_vars/all/README.md", "Not: a: mapping"),
        ("i/group_vars/all/empty.yml", "---\n"),
        ("i/group_vars/all/vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n3030\n"),
        ("i/group_vars/all/twice.yml", "kube_apiserver_port: 1\nkube_apiserver_port: 8443\n"),
        ("i/group_vars/all/type.yml", "loadbalancer_apiserver_type: nginx\n"),
    ]);
    assert_eq!(of_hosts(&response, "worker", "name"), ["worker-1"]);
    assert_eq!(response["document"]["cluster"]["apiServerPort"], 8443);
    assert!(response["ok"] == true && codes(&response).contains(&"ignored-setting"));
}

#[test]
fn an_expression_is_reported_where_it_is_written_unless_it_is_overridden() {
    let files =
        [("i/hosts.ini", HOSTS), ("i/host_vars/cp-1.yml", "unused: '{{ a | b }}'\nip: '{{ facts.address }}'\n")];
    let mut request = request("check", &files);
    let response = call(&request);
    assert_eq!(errors(&response), ["unresolved-expression"]);
    let diagnostic = list(&response["diagnostics"]).last().unwrap();
    assert_eq!((&diagnostic["location"]["source"], &diagnostic["location"]["line"]), (&json!(files[1].0), &json!(2)));
    request["set"] = json!({"hosts[cp-1].address": "192.0.2.11"});
    assert_eq!(call(&request)["ok"], true);
}

#[test]
fn faulty_variables_are_errors() {
    const VIP: &str = "kube_vip_enabled: true\nkube_vip_controlplane_enabled: true\nkube_vip_address: 192.0.2.10\n";
    let cases = [
        ("kube_vip_enabled: '{{ a or b }}'".to_owned(), "unresolved-expression"),
        ("kube_vip_enabled: maybe".into(), "invalid-value"),
        ("kube_version: '{{ kube_version }}'".into(), "invalid-value"),
        ("loadbalancer_apiserver_type: ngnix".into(), "invalid-value"),
        ("nginx_config_dir: '/etc/{{ inventory_hostname }}'".into(), "invalid-value"),
        (VIP.into(), "invalid-value"),
        (format!("{VIP}kube_vip_bgp_enabled: true\nkube_vip_bgppeers: ['192.0.2.1:65000:hun:ter2']"), "invalid-value"),
    ];
    for (variables, code) in cases {
        let response = with_variables(&variables);
        assert_eq!(errors(&response), [code], "{variables}");
        assert!(!response.to_string().contains("ter2"));
    }
}

#[test]
fn a_running_clusters_ways_are_kept() {
    let response = with_variables(
        "docker_image_repo: '{{ registry }}/hub'\nregistry: registry.example.org\nnginx_image_tag: '1.27'",
    );
    let image = "registry.example.org/hub/library/nginx:1.27";
    let expected = json!({"type": "nginx", "image": image, "dial": "loopback", "configDir": "/etc/nginx"});
    assert_eq!(response["document"]["cluster"]["balancer"], expected);
}

#[test]
fn ipv6_is_used_only_if_its_stack_is_on() {
    let hosts = edited(HOSTS, "ip=192.0.2.11", "ip=192.0.2.11 ip6=2001:db8::11");
    for (variables, expected) in [
        ("", ["192.0.2.11", ""]),
        ("enable_dual_stack_networks=true", ["192.0.2.11", "2001:db8::11"]),
        ("ipv6_stack=true\nipv4_stack=false", ["", "2001:db8::11"]),
    ] {
        let response = import(&format!("{hosts}[all:vars]\n{variables}"));
        assert_eq!(["address", "address6"].map(|field| of_hosts(&response, "control-plane", field)[0]), expected);
    }
}

#[test]
fn a_faulty_inventory_is_refused_at_its_line() {
    let cases = [
        ("[kube_node\n", "invalid-syntax"),
        ("[kube_node:varz]\n", "invalid-syntax"),
        ("worker-2 note='open\n", "invalid-syntax"),
        ("worker-[5:2]\n", "invalid-value"),
        ("[a:children]\na\n", "invalid-value"),
    ];
    for (addition, code) in cases {
        let response = import(&format!("{HOSTS}{addition}"));
        assert_eq!(
            (codes(&response), &response["diagnostics"][0]["location"]["line"]),
            (vec![code], &json!(5)),
            "{addition}"
        );
    }
    let too_high = edited(&example("kubespray-yaml.yaml"), "      hosts:\n        worker-1:", "      worker-1:");
    assert_eq!(errors(&import(&too_high)), ["unknown-field"]);
}

#[test]
fn what_kubespray_accepts_is_accepted() {
    for variables in ["kube_api_anonymous_auth: '{{ undef() }}'", "kube_apiserver_bind_address: 0.0.0.0"] {
        assert_eq!(errors(&with_variables(variables)), [""; 0], "{variables}");
    }
    let hosts = "[kube_control_plane]\na ip=192.0.2.11 loadbalancer_apiserver_type=HAPROXY\n[kube_node]\nb loadbalancer_apiserver_type=haproxy";
    assert_eq!(import(hosts)["document"]["cluster"]["balancer"]["type"], "haproxy");
}

#[test]
fn no_rule_is_about_a_kube_proxy_that_is_switched_off() {
    const VIP: &str = "kube_vip_enabled: true\nkube_vip_controlplane_enabled: true\nkube_vip_arp_enabled: true\nkube_vip_address: 192.0.2.10";
    for (switch, is_off) in [
        ("kube_proxy_remove: true", true),
        ("calico_bpf_enabled: true", true),
        ("kube_network_plugin: cilium\ncilium_kube_proxy_replacement: strict", true),
        ("kube_network_plugin: kube-router\nkube_router_run_service_proxy: yes", true),
        ("kubeadm_init_phases_skip_default: [addon/coredns, addon/kube-proxy]", true),
        ("cilium_kube_proxy_replacement: true", false),
        ("kube_network_plugin: flannel\ncalico_bpf_enabled: true", false),
    ] {
        for (variables, code) in [(VIP, "ipvs-conflict"), ("loadbalancer_apiserver_port: 8443", "proxy-port-mismatch")]
        {
            assert_eq!(codes(&with_variables(&format!("{variables}\n{switch}"))).contains(&code), !is_off, "{switch}");
        }
    }
}

#[test]
fn only_a_pool_that_metallb_hands_out_unasked_can_take_the_vip() {
    let vip = "kube_vip_enabled: true\nkube_vip_controlplane_enabled: true\nkube_vip_arp_enabled: true\nkube_vip_address: 192.0.2.10";
    let config = "metallb_config: {speaker: '{{ a | b }}', address_pools: {one: {ip_range: [192.0.2.8/29]}}}";
    for (more, is_taken) in [
        (format!("metallb_enabled: true\n{config}"), true),
        ("metallb_enabled: true\nmetallb_ip_range: [192.0.2.10-192.0.2.20]".into(), true),
        (config.into(), false),
        (format!("metallb_enabled: true\n{}", edited(config, "{ip_range", "{auto_assign: false, ip_range")), false),
    ] {
        assert_eq!(errors(&with_variables(&format!("{vip}\n{more}"))) == ["vip-in-service-pool"], is_taken, "{more}");
    }
}

#[test]
fn two_inventories_in_a_folder_say_how_to_choose() {
    let (other, variables) = (HOSTS.replace("cp-1", "old-1"), ("i/group_vars/all.yml", "kube_apiserver_port: 8443"));
    let response = import_all(&[("i/hosts.ini", HOSTS), ("i/old.ini", &other), variables]);
    assert!(text(&response["diagnostics"][0]["hint"]).starts_with("Name the one"), "{response}");
    assert_eq!(import_all(&[("hosts.ini", HOSTS), variables])["document"]["cluster"]["apiServerPort"], 8443);
}

#[test]
fn variables_that_ansible_would_not_read_are_named() {
    for name in ["i/group_vars/all.yml", "i/old/group_vars/all.yml", "i/group_vars/k8s-cluster.yml", "i/extra.yml"] {
        let response =
            import_all(&[("i/hosts", HOSTS), ("i/group_vars/all/empty", ""), (name, "kube_apiserver_port: 1")]);
        assert!(response["document"]["cluster"]["apiServerPort"].is_null(), "{name}");
        assert!(
            response["diagnostics"].to_string().contains(&format!("`{name}` holds kubespray's variables")),
            "{name}"
        );
    }
}

#[test]
fn nodes_keep_their_proxies_beside_kube_vip_or_an_outer_balancer() {
    let vip = "kube_vip_enabled: true, kube_vip_controlplane_enabled: true, kube_vip_arp_enabled: true, kube_vip_address: 192.0.2.10";
    let outer = "loadbalancer_apiserver: {address: 192.0.2.10, port: 6443}";
    for (variables, kind, has_proxies) in [
        (vip.to_owned(), "kube-vip", true),
        (format!("{vip}, loadbalancer_apiserver_localhost: false"), "kube-vip", false),
        (format!("{vip}, {outer}"), "kube-vip", false),
        (format!("{vip}, {outer}, loadbalancer_apiserver_localhost: true"), "kube-vip", true),
        (format!("{outer}, loadbalancer_apiserver_localhost: true"), "external", true),
        (outer.to_owned(), "external", false),
    ] {
        let groups =
            "kube_control_plane: {hosts: {cp-1: {ip: 192.0.2.11}}}, kube_node: {hosts: {w-1: {ip: 192.0.2.21}}}";
        let response =
            import_all(&[("hosts.yaml", &format!("all: {{vars: {{{variables}}}, children: {{{groups}}}}}\n"))]);
        let balancer = &response["document"]["cluster"]["balancer"];
        assert_eq!((text(&balancer["type"]), balancer["localProxy"] == true), (kind, has_proxies), "{variables}");
        assert_eq!(balancer["localProxySettings"]["configDir"] == "/etc/nginx", has_proxies, "{variables}");
    }
}
