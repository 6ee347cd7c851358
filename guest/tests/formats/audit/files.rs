//! How configs are recognised, put together and shown.

use serde_json::json;

use super::samples::*;
use crate::support::*;

#[test]
fn a_config_gives_the_same_however_it_was_saved() {
    let faulty = [
        with(HAPROXY, &[("client 4h", "client 1m")]),
        with(KEEPALIVED, &[("        chk\n", "        nope\n")]),
        with(NGINX, &[("timeout 4h", "timeout 3s")]),
    ];
    let changes: [fn(&str) -> String; 7] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("    ", "\t").replace('\n', " \n\n"),
        |text| format!("# é: {{{{ managed }}}}\n{}", text.replace('\n', " # why: \"so\n")),
        |text| indented(text, 2),
        |text| format!("kind: ConfigMap\ndata:\n  config: |\n{}", indented(text, 4)),
        |text| {
            format!("kind: List\nitems:\n- kind: ConfigMap\n  data:\n    config: |\n\n{}", indented(text, 6))
                .replace('\n', "\r\n")
        },
    ];
    for clean in faulty {
        let due = findings(&[("input", &clean)]);
        assert!(due.iter().any(|finding| finding.starts_with("warning")));
        for change in changes {
            assert_eq!(findings(&[("input", &change(&clean))]), due, "{}", change(&clean));
        }
        let as_json = json!({"kind": "ConfigMap", "data": {"config": clean}}).to_string();
        assert_eq!(codes(&check(&[("input", &as_json)])), codes(&check(&[("input", &clean)])));
    }
}

#[test]
fn a_template_is_refused_as_one() {
    let rows = [
        (HAPROXY, "8443", "{{ port }}"),
        (HAPROXY, "8443", "${APISERVER_PORT}"),
        (HAPROXY, "8443", "#PORT#"),
        (HAPROXY, "192.0.2.11", "<MASTER_1>"),
        (HAPROXY, "192.0.2.11", "__IP__"),
        (HAPROXY, "server cp-2 192.0.2.12:6443", "{% for host in hosts %}"),
        (KEEPALIVED, "eth0", "<%= @interface %>"),
        (KEEPALIVED, "192.0.2.10/24", "${APISERVER_VIP}"),
        (KEEPALIVED, "100", "K8S_PRIORITY"),
        (NGINX, "8443", "${PORT}"),
        (NGINX, "192.0.2.11", "{{ address }}"),
        (KUBE_VIP, "v1.2.3", "{{ tag }}"),
        (KUBE_VIP, "192.0.2.10", "{{ address }}"),
        (KUBE_VIP, "- {name: vip_arp, value: \"true\"}", "{% if arp %}"),
    ];
    for (sample, old, new) in rows {
        let found = findings(&[("input", &edited(sample, old, new))]);
        assert!(
            matches!(&*found, [only] if only.starts_with("error unfilled-template") && only.contains(new)),
            "{new}: {found:?}"
        );
    }
    assert_rows(HAPROXY, &[(&[("*:8443", "\"*:${PORT}\"")], &["note not-audited: \"*:${PORT}\""])]);
    assert_rows(HAPROXY, &[(&[("mode tcp", "log-format \"<%ci> {%[src],%{+Q}[dst]}\"")], &[])]);
    assert_rows(NGINX, &[(&[("pass back", "pass ${chosen}")], &["note slow-failover: upstream back"])]);
}

#[test]
fn what_lies_beside_a_description_does_not_change_its_rendering() {
    let document = read("examples/keepalived.yaml");
    let render = |files: &[(&str, &str)]| call(&request("render", files));
    let (template, page) = (edited(HAPROXY, "8443", "{{ port }}"), format!("# Setup\n\n```\n{HAPROXY}```\n"));
    let beside = [
        ("a/cluster.yaml", &*document),
        ("a/haproxy.cfg.j2", &template),
        ("a/README.md", &page),
        ("a/old.conf", KEEPALIVED),
    ];
    assert_eq!(render(&beside), render(&beside[..1]));
    assert_eq!(check(&beside[..3]), check(&beside[..1]));
}

#[test]
fn includes_are_taken_from_the_nearest_host() {
    let (start, servers) = NGINX.split_at(NGINX.find("    upstream").unwrap());
    let (main, servers) =
        (format!("{start}    include /etc/nginx/stream.d/*.conf;\n}}\n"), servers.strip_suffix("}\n").unwrap());
    assert_eq!(
        findings(&[("nginx.conf", &main)]),
        ["warning no-api-balancer: events {}", "warning missing-include: /etc/nginx/stream.d/*.conf"]
    );
    let short = edited(servers, "timeout 4h", "timeout 3s");
    let files = [
        ("a/nginx.conf", &*main),
        ("a/stream.d/api.conf", servers),
        ("b/nginx.conf", &main),
        ("b/stream.d/api.conf", &short),
    ];
    let response = check(&files);
    assert_eq!(list(&response["audited"]).len(), 2);
    assert_eq!(codes(&response), ["slow-failover", "slow-failover", "short-idle-timeout"]);

    let listed = with(KEEPALIVED, &[("192.0.2.10/24", "include vips")]);
    assert_eq!(
        check(&[("keepalived.conf", &listed), ("vips", "192.0.2.10\n")])["audited"][0]["addresses"],
        json!(["192.0.2.10"])
    );
    let circle =
        [("a.conf", &*format!("include b.conf\n{KEEPALIVED}")), ("b.conf", "include a.conf\nglobal_defs {\n}\n")];
    assert_eq!(list(&check(&circle)["audited"]).len(), 1);
}

#[test]
fn a_fragment_of_haproxys_inherits_from_the_main_file() {
    let (main, fragment) = HAPROXY.split_at(HAPROXY.find("frontend").unwrap());
    assert_eq!(findings(&[("api.cfg", fragment)]), ["note missing-timeout: frontend front"]);
    assert_eq!(findings(&[("api.cfg", fragment), ("haproxy.cfg", main)]), [""; 0]);
    let http = edited(main, "mode tcp", "mode http");
    assert_eq!(findings(&[("haproxy.cfg", &http), ("api.cfg", fragment)]), ["error no-passthrough: mode http"]);
}

#[test]
fn no_password_is_printed() {
    let stats = with(HAPROXY, &[("", "listen stats\n    bind :9000\n    stats auth admin:hunter2 \"\n")]);
    let keepalived = with(KEEPALIVED, &[("hunter2", "hunter2-and-more")]);
    let one_line = "vrrp_instance a { authentication { auth_pass hunter2 } }\n";
    let peers = "{name: bgp_enable, value: \"true\"}, {name: bgp_peers, value: \"192.0.2.1:65000:hunter2:false,192.0.2.2:x:hunter2\"}";
    let flow = format!(
        "kind: Pod\nspec:\n  containers: [{{image: kube-vip, env: [{{name: cp_enable, value: \"true\"}}, {peers}]}}]\n"
    );
    let flags = "kind: Pod\nspec:\n  containers: [{image: kube-vip, args: [--controlplane, --bgp, --bgppeers=192.0.2.1:1:hunter2]}]\n";
    let single = with(
        KUBE_VIP,
        &[
            ("vip_arp", "bgp_enable"),
            (
                "vip_interface, value: eth0",
                "bgp_peerpass, value: hunter2}\n        - {name: bgp_peeraddress, value: nope",
            ),
        ],
    );
    let mapped = |text: &str| json!({"kind": "ConfigMap", "data": {"a": text}}).to_string();
    for file in [&stats, &keepalived, one_line, &flow, flags, &single, &mapped(&stats), &mapped(&keepalived)] {
        for (op, format) in [("check", "text"), ("check", "sarif"), ("import", "text"), ("render", "text")] {
            let mut request = request(op, &[("input", file), ("hosts", HOSTS)]);
            request["format"] = format.into();
            let response = call(&request);
            assert!(op != "check" || !codes(&response).is_empty(), "{file}");
            assert!(!format!("{}{}", response["output"], response["diagnostics"]).contains("hunter2"), "{response}");
        }
    }
}

#[test]
fn large_configs_are_refused_or_capped() {
    let many = |line: &dyn Fn(usize) -> String, number| (0..number).map(line).collect::<String>();
    let frontends = many(&|at| format!("frontend f{at}\n  bind :{at}\n  default_backend back\n"), 20_000);
    let instances = many(&|_| KEEPALIVED.into(), 300);
    let defaults = format!("defaults\n{}", many(&|_| "  timeout client 1m\n".into(), 300));
    for config in
        [format!("{HAPROXY}{frontends}"), instances, defaults, many(&|_| "global\n  maxconn 1\n".into(), 60_000)]
    {
        assert_eq!(errors(&check(&[("input", &config)])), ["limit-exceeded"]);
    }
    let sockets = format!(
        "frontend wide\n  bind {}:1\n{}",
        many(&|_| ":1,".into(), 10_000),
        many(&|at| format!("  use_backend b{at}\n"), 200)
    );
    let wide = format!("{HAPROXY}{sockets}{}", many(&|at| format!("backend b{at}\n"), 200));
    let containers = format!("kind: Pod\nspec:\n  containers:\n{}", many(&|_| "  - {image: kube-vip}\n".into(), 5_000));
    for input in [wide, containers] {
        assert_eq!(errors(&check(&[("input", &input)])), ["limit-exceeded"]);
    }
    let repeated = format!("{HAPROXY}{}", many(&|_| "    server cp-1 192.0.2.11:6443\n".into(), 20_000));
    assert_eq!(codes(&check(&[("input", &repeated)])).len(), 1_001);
}
