use serde_json::{Value, json};

use super::samples::*;
use crate::support::*;

const HTTPCHK: &str = "    option httpchk GET /readyz\n";

#[test]
fn haproxys_timeouts_are_read_as_it_inherits_them() {
    assert_rows(
        HAPROXY,
        &[
            (&[], &[]),
            (&[("client 4h", "client 50000")], &["warning short-idle-timeout: timeout client 50000"]),
            (&[("server 4h", "server 10m")], &["warning short-idle-timeout: timeout server 10m"]),
            (&[("4h", "1m"), ("", "    timeout tunnel 4h\n")], &[]),
            (&[("", "    timeout tunnel 30s\n")], &["warning short-idle-timeout: timeout tunnel 30s"]),
            (&[("client 4h", "client 1m"), ("*:8443\n", "*:8443\n    timeout client 1d\n")], &[]),
            (
                &[
                    ("defaults\n", "defaults a\n"),
                    ("frontend front", "defaults b from a\n    timeout client 1m\nfrontend front"),
                ],
                &["warning short-idle-timeout: timeout client 1m"],
            ),
            (
                &[("frontend front", "defaults\n    mode tcp\nfrontend front")],
                &["warning missing-timeout: frontend front"],
            ),
            (&[("client 4h", "client 4x")], &["note not-audited: 4x"]),
        ],
    );
}

#[test]
fn haproxys_checks_are_judged() {
    assert_rows(
        HAPROXY,
        &[
            (&[(HTTPCHK, "")], &["note shallow-health-check: check"]),
            (&[(HTTPCHK, ""), (" check-ssl verify none", "")], &["warning shallow-health-check: check"]),
            (&[(HTTPCHK, "    option tcp-check\n")], &["note shallow-health-check: option tcp-check"]),
            (&[("", "    option ssl-hello-chk\n")], &["warning shallow-health-check: option ssl-hello-chk"]),
            (&[("    mode tcp\n", "    option ssl-hello-chk\n")], &[]),
            (&[(" check-ssl verify none", "")], &["error failing-health-check: option httpchk GET /readyz"]),
            (&[(" check-ssl", ""), ("", "    http-check connect ssl\n")], &[]),
            (&[(" check-ssl verify none", " port 10256")], &[]),
            (&[(" verify none", "")], &["error refused-config: check-ssl"]),
            (&[(" verify none", ""), ("global\n", "global\n    ssl-server-verify none\n")], &[]),
            (&[("default-server check", "default-server inter 10s check")], &["warning slow-failover: 10s"]),
            (&[("default-server check", "default-server inter 10s fastinter 1s check")], &[]),
            (&[("12:6443", "12:6443 no-check")], &["warning slow-failover: server cp-2 192.0.2.12:6443 no-check"]),
            (&[(" on-marked-down shutdown-sessions", "")], &["warning stuck-sessions: server cp-1 192.0.2.11:6443"]),
        ],
    );
}

#[test]
fn haproxys_other_faults_are_found() {
    let stats = "listen stats\n    bind :9000\n    mode http\n    stats enable\n";
    assert_rows(
        HAPROXY,
        &[
            (&[("maxconn 8000", "daemon")], &["note unlimited-connections: global"]),
            (&[("default-server", "default-server maxconn 250")], &["warning too-few-connections: 250"]),
            (&[("mode tcp", "mode http")], &["error no-passthrough: mode http"]),
            (&[("check-ssl", "ssl")], &["error no-passthrough: ssl"]),
            (&[("default-server", "default-server send-proxy")], &["error no-passthrough: send-proxy"]),
            (&[("", "    server cp-1 192.0.2.14:6443\n")], &["error refused-config: server cp-1 192.0.2.14:6443"]),
            (
                &[("", "frontend web\n    bind :80\n    default_backend nope\n")],
                &["error refused-config: default_backend nope"],
            ),
            (&[("", "    description \"open\n")], &["error refused-config: description \"open"]),
            (&[("global\n", "global\n    nbproc 2\n")], &["warning refused-config: nbproc 2"]),
            (&[("13:6443\n", "13:6443")], &["error missing-final-newline: server cp-3 192.0.2.13:6443"]),
            (&[("", "    timeot tunnel 5s\n")], &["note not-audited: timeot"]),
            (&[("", stats)], &["warning open-stats-page: stats enable"]),
            (&[("", stats), ("", "    stats auth a:b\n")], &[]),
            (&[("", stats), (":9000", "127.0.0.1:9000")], &[]),
        ],
    );
}

#[test]
fn nginx_is_judged() {
    const PASSIVE: &str = "note slow-failover: upstream back";
    assert_rows(
        NGINX,
        &[
            (&[], &[PASSIVE]),
            (&[("timeout 4h", "timeout 600")], &[PASSIVE, "warning short-idle-timeout: proxy_timeout 600"]),
            (&[("proxy_timeout 4h;", "")], &[PASSIVE, "warning short-idle-timeout: server"]),
            (&[("proxy_timeout 4h;", ""), ("stream {", "stream { proxy_timeout 1h30m;")], &[PASSIVE]),
            (&[("proxy_connect_timeout 2s;", "")], &[PASSIVE, "warning slow-failover: server"]),
            (
                &[("listen 8443;", "listen 8443; proxy_protocol on;")],
                &[PASSIVE, "error no-passthrough: proxy_protocol on"],
            ),
            (&[("pass back;", "pass back")], &[PASSIVE, "error refused-config: proxy_pass back"]),
            (&[("11:6443", "11:6443; server 192.0.2.14")], &[PASSIVE, "error refused-config: 192.0.2.14"]),
        ],
    );
}

fn listen(name: &str, port: u32, server: &str) -> String {
    format!("listen {name}\n    bind :{port}\n    server a {server} check\n")
}

#[test]
fn the_apis_listener_is_found_among_the_others() {
    let others = [("web", 80, 80), ("secure", 443, 30443), ("machine-config", 22623, 22623), ("k8s-join", 9345, 9345)];
    let others: String =
        others.iter().map(|(name, port, to)| listen(name, *port, &format!("192.0.2.11:{to}"))).collect();
    for (name, port, to) in [("x", 8443, 6443), ("x", 6443, 8443), ("kube-apiserver", 7000, 443), ("x", 7000, 16443)] {
        let config = others.clone() + &listen(name, port, &format!("192.0.2.11:{to}"));
        let audited = &check(&[("input", &config)])["audited"][0];
        assert_eq!((&audited["port"], &audited["otherPorts"]), (&json!(port), &json!([80, 443, 9345, 22623])));
    }
    assert_eq!(codes(&check(&[("input", &others)])), ["no-api-balancer"]);
}

#[test]
fn an_unclear_listener_is_asked_for_and_the_answer_is_taken() {
    let two = listen("a", 6443, "192.0.2.11:6443") + &listen("b", 7443, "198.51.100.1:6443");
    for (config, port) in [(&two, 7443), (&listen("x", 7000, "192.0.2.11:7001"), 7000)] {
        let mut request = request("check", &[("input", config)]);
        assert_eq!(errors(&call(&request)), ["ambiguous-api"]);
        request["set"] = json!({"cluster.endpoint.port": port});
        let response = call(&request);
        assert_eq!((errors(&response), &response["audited"][0]["port"]), (vec![], &json!(port)));
    }
    assert_eq!(check(&[("input", &two), ("hosts", HOSTS)])["audited"][0]["port"], 6443);
    assert_eq!(
        check(&[("input", &two), ("hosts", &edited(HOSTS, "control-plane", "master"))])["audited"][0]["port"],
        6443
    );
}

#[test]
fn backends_are_compared_with_the_cluster() {
    let beside = |edits: &[(&str, &str)]| findings(&[("haproxy.cfg", &with(HAPROXY, edits)), ("hosts.yaml", HOSTS)]);
    assert_eq!(beside(&[]), [""; 0]);
    assert_eq!(beside(&[("192.0.2.13", "cp-3.example.org")]), [""; 0]);
    assert_eq!(
        beside(&[("192.0.2.13", "192.0.2.99")]),
        ["warning missing-backend: backend back", "warning unknown-backend: 192.0.2.99:6443"]
    );
    assert_eq!(beside(&[("13:6443", "13:6443 disabled")]), ["warning missing-backend: backend back"]);
    assert_eq!(beside(&[("cp-3 192.0.2.13", "third third.example.org")]), ["note not-audited: third.example.org:6443"]);

    let short = with(NGINX, &[("        server 192.0.2.13:6443;\n", "")]);
    let response = check(&[("nginx.conf", &short), ("hosts.yaml", HOSTS)]);
    assert!(response.to_string().contains("`server 192.0.2.13:6443;`"), "{response}");
}

#[test]
fn two_hosts_proxies_are_compared_with_each_other() {
    let short = with(HAPROXY, &[("    server cp-3 192.0.2.13:6443\n", "")]);
    let response = check(&[("lb-1/haproxy.cfg", HAPROXY), ("lb-2/haproxy.cfg", &short)]);
    assert_eq!(codes(&response), ["missing-backend"]);
    assert_eq!(response["diagnostics"][0]["location"]["source"], "lb-2/haproxy.cfg");
}

#[test]
fn a_check_that_needs_credentials_fails_on_k3s() {
    let hosts = format!("cluster: {{distribution: k3s}}\n{HOSTS}");
    assert_eq!(errors(&check(&[("haproxy.cfg", HAPROXY), ("hosts.yaml", &hosts)])), ["check-needs-credentials"]);
    let cured = with(HAPROXY, &[("", "    http-check expect rstatus ^(200|401)$\n")]);
    assert_eq!(findings(&[("haproxy.cfg", &cured), ("hosts.yaml", &hosts)]), [""; 0]);
}

#[test]
fn fairleads_own_output_audits_clean() {
    let (mut audited, mut faults) = (0, String::new());
    for path in files_in("tests/cases/expected") {
        let response = call(&serde_json::from_str::<Value>(&read(&path)).unwrap()["request"]);
        // These documents ask for a fault, and are warned of it.
        let is_asked_for = |code: &str| codes(&response).contains(&code);
        let artifacts =
            list(&response["artifacts"]).iter().filter(|it| text(&it["content"]).contains("Rendered by fairlead"));
        let files: Vec<_> = artifacts.map(|it| (format!("out/{}", text(&it["id"])), text(&it["content"]))).collect();
        let audit = check(&files.iter().map(|(name, text)| (&**name, *text)).collect::<Vec<_>>());
        if list(&audit["audited"]).is_empty() {
            continue;
        }
        audited += 1;
        for diagnostic in list(&audit["diagnostics"]) {
            // True of nginx, and of what suits a setting that a config does not show: no anonymous access, or `localProxy`.
            let is_true = ["only passive checks", "only starts TLS", "a lease of 5/4/1"]
                .iter()
                .any(|it| text(&diagnostic["message"]).contains(it));
            let is_due = (is_true && diagnostic["severity"] == "note") || is_asked_for(text(&diagnostic["code"]));
            faults += &if is_due { String::new() } else { format!("{}: {diagnostic}\n", path.display()) };
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert!(audited > 30, "{audited}");
}
