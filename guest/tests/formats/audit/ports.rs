//! What a running balancer has beside the API's one address and port: listeners, metrics, a second VIP, nodes' proxies.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::*;

const HTTPS: &str = "\
frontend ingress_https
    bind *:443
    default_backend routers
backend routers
    option httpchk GET /healthz/ready
    default-server check port 1936 send-proxy-v2
    server a 192.0.2.21:30443
    server b web.example.org:30443
";

fn imported(more: &str) -> Value {
    let haproxy = format!("{HAPROXY}{more}");
    import_all(&[("haproxy.cfg", &haproxy), ("keepalived.conf", KEEPALIVED)])
}

fn balancer(response: &Value) -> &Value {
    &response["document"]["cluster"]["balancer"]
}

#[test]
fn a_plain_port_is_kept_by_an_import_and_by_a_takeover() {
    let listener = json!({
        "name": "ingress-https", "port": 443, "targetPort": 30443, "addresses": ["192.0.2.21", "web.example.org"],
        "proxyProtocol": "v2", "healthCheck": {"port": 1936, "path": "/healthz/ready"}, "maxConnections": 8000,
    });
    let response = imported(HTTPS);
    assert_eq!(balancer(&response)["listeners"], json!([listener]));
    assert!(!response["diagnostics"].to_string().contains("443"));

    let haproxy = format!("{HAPROXY}{HTTPS}");
    let direct = call(&request("render", &[("haproxy.cfg", &haproxy), ("keepalived.conf", KEEPALIVED)]));
    assert_eq!(errors(&direct), [""; 0]);

    let cluster = "interface: eth0, endpoint: {address: 192.0.2.10, port: 8443}, balancer: {type: keepalived}";
    let mut takeover = request("render", &[("cluster.yaml", &format!("cluster: {{{cluster}}}\n{HOSTS}"))]);
    takeover["observed"] = json!({"files": {"cp-1": {"/etc/haproxy/haproxy.cfg": haproxy}}});
    let stopped = call(&takeover);
    assert_eq!(errors(&stopped), ["lost-on-takeover"]);
    let hint =
        list(&stopped["diagnostics"]).iter().map(|it| text(&it["hint"])).find(|it| it.contains("listeners")).unwrap();
    let entry = &hint[hint.find('{').unwrap()..=hint.find('}').unwrap()];
    takeover["set"] = json!({"cluster.balancer.listeners": format!("[{entry}]")});
    assert_eq!(errors(&call(&takeover)), [""; 0]);
}

#[test]
fn a_port_that_would_work_in_another_way_is_not_kept() {
    for (from, to) in [
        ("bind *:443", "bind *:443 ssl crt /etc/a.pem"),
        ("bind *:443", "bind *:443 accept-proxy"),
        ("bind *:443", "bind 127.0.0.1:443"),
        ("bind *:443", "bind 192.0.2.77:443"),
        ("bind *:443", "bind *:443-445"),
        ("bind *:443", "bind *:443\n    mode http"),
        ("bind *:443", "bind *:443\n    tcp-request connection reject unless { src 192.0.2.0/24 }"),
        ("bind *:443", "bind *:443\n    use_backend routers if { req.ssl_sni a.example }"),
        (".21:30443", ".21:30443 backup"),
        (".21:30443", ".21:30444"),
        (".21:30443", ".21:30443 no-send-proxy-v2"),
        ("check port", "ssl verify none check port"),
    ] {
        let response = imported(&edited(HTTPS, from, to));
        assert_eq!(balancer(&response)["listeners"], Value::Null, "{to}");
        assert!(response["diagnostics"].to_string().contains("the listener on port 443"), "{to}");
    }
}

#[test]
fn servers_that_are_all_the_hosts_of_a_role_become_that_role() {
    let servers: String = (1..=3).map(|number| format!("    server s{number} 192.0.2.1{number}:8132\n")).collect();
    let response = imported(&format!("listen tunnels\n    bind :8133\n{servers}"));
    assert_eq!(
        balancer(&response)["listeners"],
        json!([{"name": "tunnels", "port": 8133, "targetPort": 8132, "to": "control-plane", "maxConnections": 8000}])
    );
}

#[test]
fn an_exporter_is_kept_unless_it_is_guarded() {
    let open = "frontend stats\n    bind :8405\n    mode http\n    http-request use-service prometheus-exporter if { path /metrics }\n";
    assert_eq!(balancer(&imported(open))["metricsPort"], 8405);
    for guarded in
        [edited(open, ":8405", "127.0.0.1:8405"), edited(open, "mode http", "mode http\n    http-request auth")]
    {
        assert_eq!(balancer(&imported(&guarded))["metricsPort"], Value::Null, "{guarded}");
    }
}

#[test]
fn an_address_in_each_family_is_no_ambiguity() {
    let keepalived =
        edited(KEEPALIVED, "virtual_ipaddress {", "virtual_ipaddress_excluded {\n2001:db8::10\n}\nvirtual_ipaddress {");
    let pod = edited(KUBE_VIP, "192.0.2.10", "\"192.0.2.10,2001:db8::10\"").replace("\"\"", "\"");
    for files in [
        &[("haproxy.cfg", HAPROXY), ("keepalived.conf", &keepalived)][..],
        &[("pod.yaml", &pod), ("hosts.yaml", HOSTS)],
    ] {
        let response = import_all(files);
        let endpoint = &response["document"]["cluster"]["endpoint"];
        assert_eq!((&endpoint["address"], &endpoint["address6"]), (&json!("192.0.2.10"), &json!("2001:db8::10")));
        assert!(
            !codes(&response).contains(&"ambiguous-api")
                && !response["diagnostics"].to_string().contains("field for the VIP")
        );
    }
}

#[test]
fn a_proxy_on_loopback_beside_a_vip_is_the_nodes_own() {
    let local = edited(NGINX, "listen 8443", "listen 127.0.0.1:6443");
    let response = import_all(&[("nginx.conf", &local), ("haproxy.cfg", HAPROXY), ("keepalived.conf", KEEPALIVED)]);
    assert_eq!(response["document"]["cluster"]["endpoint"]["port"], 8443);
    assert_eq!(
        (&balancer(&response)["localProxy"], &balancer(&response)["localProxySettings"]),
        (&json!(true), &json!({"type": "nginx"}))
    );
}

#[test]
fn an_audit_holds_the_configs_to_each_field_of_the_description() {
    let local = edited(HAPROXY, "*:8443", "127.0.0.1:6443");
    let mismatches = |endpoint: &str, balancer: &str, local: &str| {
        let cluster = format!(
            "interface: eth0, endpoint: {{address: 192.0.2.10, port: 8443, {endpoint}}}, balancer: {{type: keepalived, localProxy: true, {balancer}}}"
        );
        let document = format!("cluster: {{{cluster}}}\n{HOSTS}");
        let response = check(&[
            ("c.yaml", &document),
            ("a/haproxy.cfg", HAPROXY),
            ("b/haproxy.cfg", local),
            ("keepalived.conf", KEEPALIVED),
        ]);
        codes(&response).into_iter().filter(|code| *code == "endpoint-mismatch").count()
    };
    assert_eq!(mismatches("", "", &local), 0);
    assert_eq!(mismatches("", "", &local.replace("127.0.0.1:6443", "127.0.0.1:7443")), 1);
    assert_eq!(mismatches("address6: '2001:db8::10'", "", &local), 1);
    assert_eq!(mismatches("", "metricsPort: 8405, listeners: [{port: 443}]", &local), 2);
}

#[test]
fn two_versions_of_vrrp_split_the_election() {
    let third = edited(KEEPALIVED, "priority 100", "priority 100\n    version 3");
    assert!(
        findings(&[("a/keepalived.conf", KEEPALIVED), ("b/keepalived.conf", &third)])
            .iter()
            .any(|it| it.contains("split-election"))
    );
}
