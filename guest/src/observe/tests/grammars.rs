//! Files that fairlead did not write.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::observe::{self, Files, HAPROXY_CONFIG, KEEPALIVED_CONFIG, Surroundings};
use crate::samples;
use crate::state::installed::{Election, Installed, Listener, Place, Program, Server, Setup};
use crate::values::{HostName, HostSet, Scalar};

const NGINX_CONFIG: &str = "/etc/nginx/nginx.conf";

fn name(text: &str) -> HostName {
    HostName::parse(text).unwrap()
}

fn read_all(hosts: &[(&str, &[(&str, &str)])]) -> Installed {
    let files: BTreeMap<_, _> =
        hosts.iter().map(|(host, files)| (name(host), Files::from_iter(files.iter().copied()))).collect();
    let hosts = files.keys().cloned().chain([name("unseen")]).collect();
    observe::hosts(
        &files,
        &Surroundings { hosts: &hosts, servers: &HostSet::default(), domains: &[], static_pod_dir: "" },
    )
}

fn read(files: &[(&str, &str)]) -> Setup {
    read_all(&[("lb-1.example.org", files)]).hosts.pop().map(|group| group.setup).unwrap_or_default()
}

/// One line for each listener and each claim, and `partial` if it is.
fn summary(program: &Program) -> Vec<String> {
    let server = |server: &Server| {
        let port = server.port.map(|port| format!("#{port}")).unwrap_or_default();
        format!(" {}{port}{}", server.address.as_ref().unwrap(), if server.draining { "(draining)" } else { "" })
    };
    let listener = |Listener { port, last_port, addresses, servers, .. }: &Listener| {
        let last = last_port.map(|last| format!("-{last}")).unwrap_or_default();
        format!("{} #{port}{last} ->{}", addresses.join(","), servers.iter().map(server).collect::<String>())
    };
    let claims = program.claims.iter().map(|claim| {
        let election = match &claim.election {
            Election::Vrrp { router_id, peers, password, .. } => {
                format!("vrrp {router_id} {peers:?} {}", password.is_some())
            }
            Election::Lease { namespace, lease } => format!("{namespace}/{lease}"),
            Election::None => "none".into(),
        };
        format!("{} on {} by {election}", claim.address, claim.interface.as_deref().unwrap_or("?"))
    });
    program.listeners.iter().map(listener).chain(claims).chain(program.partial.then(|| "partial".into())).collect()
}

/// Also holds for the file as Windows saves it.
fn assert_reads(files: &[(&str, &str)], wanted: &[&str]) {
    assert_eq!(summary(&read(files).programs[0]), wanted);
    let saved: Vec<_> =
        files.iter().map(|(path, text)| (*path, format!("\u{feff}{}", text.replace('\n', "\r\n")))).collect();
    assert_eq!(
        read(&saved.iter().map(|(path, text)| (*path, &**text)).collect::<Vec<_>>()).programs,
        read(files).programs
    );
}

const HAPROXY: &str = r#"
global
    presetenv API_PORT 6443
defaults common
    default_backend masters
defaults
    default-server weight 0
  frontend api from common # a comment
    bind "*:${API_PORT}",ipv6@:::6443 v6only
    bind unix@/run/api.sock
    bind quic4@:7443
    use_backend other if { req.ssl_sni -i a\ b }
backend masters from common
    server cp-1 192.0.2.11:6443 check
    server "cp-2" [2001:db8::12]:7443 check weight 0
    server cp-3 192.0.2.13:6443 disabled
#   server cp-4 192.0.2.14:6443
backend other from common
    server-template cp 3 'API.example.org':6443
listen web 192.0.2.10:80-81
    server worker 192.0.2.21
    server later 192.0.2.22 weight 5
listen stats
    bind 127.0.0.1:"${STATS-9000}"
listen off
    disabled
    bind :1
"#;

#[test]
fn haproxy_is_read_by_its_grammar() {
    let wanted = [
        "192.0.2.10 #80-81 -> 192.0.2.21(draining) 192.0.2.22",
        "0.0.0.0,:: #6443 -> 192.0.2.11 2001:db8::12#7443(draining) api.example.org",
        "127.0.0.1 #9000 ->",
    ];
    assert_reads(&[(HAPROXY_CONFIG, HAPROXY)], &wanted);
}

#[test]
fn what_only_the_program_can_work_out_makes_a_reading_partial() {
    let listen = "listen api\n bind :6443\n";
    for rest in [
        "bind \":${PORT}\"",
        "use_backend %[req.ssl_sni]",
        "server a 192.0.2.1:+10",
        "description \"open",
        ".if defined(X)\n.endif",
    ] {
        assert!(read(&[(HAPROXY_CONFIG, &format!("{listen}{rest}\n"))]).programs[0].partial, "{rest}");
    }
    for text in
        ["include other.conf;", "stream { server { listen 1; proxy_pass $name; } }", "stream {", "stream { a b }", "}"]
    {
        assert!(read(&[(NGINX_CONFIG, text)]).programs[0].partial, "{text}");
    }
    for text in ["include /etc/keepalived/*.conf", "vrrp_instance a {\n virtual_ipaddress {\n 192.0.2.1\n }\n}", "a {"]
    {
        assert!(read(&[(KEEPALIVED_CONFIG, text)]).programs[0].partial, "{text}");
    }
}

const NGINX: &str = r#"
events {} # stream { is not here
stream { include stream.d/*.conf; log_format brief "${status} }; \" {"; }
http{server{listen 127.0.0.1; listen [::1]:8081; location /a#b { return 200 '}'; }}}
"#;

const NGINX_STREAM: &str = "
server {
    listen 6443; listen [::]:6443;
    listen 53 udp;
    proxy_pass
        api;
}
upstream api { server 192.0.2.11:6443 max_fails=2; server \"192.0.2.12:6443\" down; }
server { listen 30000-30010; proxy_pass worker.example.org:80; }
";

#[test]
fn nginx_is_read_by_its_grammar() {
    let wanted = [
        "127.0.0.1 #80 ->",
        "0.0.0.0,:: #6443 -> 192.0.2.11 192.0.2.12(draining)",
        "::1 #8081 ->",
        "0.0.0.0 #30000-30010 -> worker.example.org#80",
    ];
    let ignored = ("/etc/nginx/stream.d/old/api.conf", "server { listen 1; }");
    assert_reads(&[(NGINX_CONFIG, NGINX), ("/etc/nginx/stream.d/api.conf", NGINX_STREAM), ignored], &wanted);
}

const KEEPALIVED: &str = r#"
! vrrp_instance old {
$LAST=10
vrrp_script check { script "/etc/keepalived/check.sh --quiet" }
vrrp_instance API
{
    interface eth0
    @lb-1 virtual_router_id 51 # this host's
    @^lb-1 virtual_router_id 52
    authentication { auth_type PASS
        auth_pass 1111 }
    unicast_peer { 192.0.2.13
        192.0.2.12 }
    virtual_ipaddress {
        192.0.2.${LAST}/24 brd 192.0.2.255 label eth0:1
        # }
        198.51.100.$LAST dev eth1
    }
}
include conf.d/*.conf
"#;

#[test]
fn keepalived_is_read_by_its_grammar() {
    let files = [
        (KEEPALIVED_CONFIG, KEEPALIVED),
        (
            "/etc/keepalived/conf.d/six.conf",
            "vrrp_instance SIX {\n virtual_router_id 6\n authentication { auth_type PASS auth_pass ignored }\n virtual_ipaddress { 2001:db8::10 }\n}\n",
        ),
        ("/etc/keepalived/check.sh", "#!/bin/sh\n"),
    ];
    let wanted = [
        "192.0.2.10 on eth0 by vrrp 51 [192.0.2.12, 192.0.2.13] true",
        "198.51.100.10 on eth1 by vrrp 51 [192.0.2.12, 192.0.2.13] true",
        "2001:db8::10 on ? by vrrp 6 [] false",
    ];
    assert_reads(&files, &wanted);
    assert!(read(&files).files.iter().any(|file| file.path == "/etc/keepalived/check.sh"));
}

const KUBE_VIP: &str = "
kind: Pod
spec:
  initContainers: [{name: wait, image: busybox}]
  containers:
    - name: vip
      image: mirror.example.org/kube-vip
      args: [manager, --leaderElection, --interface, eth1, --leaseName=flag-lock]
      env:
        - {name: vip_address, value: 192.0.2.10}
        - {name: vip_interface}
        - {name: vip_leasename, value: own-lock}
";

#[test]
fn kube_vips_variables_override_its_flags() {
    let wanted = ["0.0.0.0 #2112 ->", "192.0.2.10 on eth1 by kube-system/own-lock"];
    assert_reads(&[("/etc/kubernetes/manifests/vip.yml", KUBE_VIP)], &wanted);
    assert_eq!(
        read(&[("/etc/kubernetes/manifests/.vip.yml", KUBE_VIP), ("/root/vip.yml", KUBE_VIP)]),
        Setup::default()
    );
}

#[test]
fn a_config_that_a_pod_mounts_is_not_also_a_services() {
    let pod = "spec:\n  containers: [{name: lb, image: 'haproxy:3', volumeMounts: [{name: c, mountPath: /usr/local/etc/haproxy/haproxy.cfg}]}]\n  volumes: [{name: c, hostPath: {path: /etc/haproxy/haproxy.cfg}}]\n";
    let programs = read(&[("/etc/kubernetes/manifests/lb.yaml", pod), (HAPROXY_CONFIG, HAPROXY)]).programs;
    assert_eq!((programs.len(), programs[0].listeners.len()), (1, 3));
}

#[test]
fn each_port_server_and_address_knows_where_it_is_written() {
    let files =
        [(HAPROXY_CONFIG, HAPROXY), (KEEPALIVED_CONFIG, KEEPALIVED), ("/etc/kubernetes/manifests/vip.yml", KUBE_VIP)];
    let text_at = |place: &Place| {
        let place = place.0.as_ref().unwrap();
        Files::from(files)[&*place.path][place.offset..].split([' ', '\n', '}']).next().unwrap()
    };
    let [haproxy, keepalived, kube_vip] = &read(&files).programs[..] else { panic!() };
    assert_eq!(text_at(&haproxy.listeners[0].place), "192.0.2.10:80-81");
    assert_eq!(text_at(&haproxy.listeners[1].servers[1].place), "[2001:db8::12]:7443");
    assert_eq!(text_at(&keepalived.claims[1].place), "198.51.100.$LAST");
    assert_eq!(text_at(&kube_vip.claims[0].place), "192.0.2.10");
}

#[test]
fn an_agents_flag_beats_its_variable_which_beats_its_config() {
    let files = [
        ("/etc/hosts", "192.0.2.1 other # three\n192.0.2.3\tTHREE alias\n"),
        ("/etc/rancher/k3s/config.yaml", "server: https://one:6443\n"),
        ("/etc/rancher/k3s/config.yaml.d/50.yaml", "{\"server\": \"https://two:6443\"}"),
        ("/etc/systemd/system/k3s-agent.service.env", "K3S_URL='https://three:6443'\n"),
        (
            "/etc/systemd/system/k3s-agent.service",
            "ExecStart=/usr/local/bin/k3s agent \\\n  '--server' 'https://four:6443'\n",
        ),
    ];
    for (count, host) in (2..).zip(["one", "two", "three", "four"]) {
        let setup = read(&files[..count]);
        assert_eq!(setup.clients[0].url, format!("https://{host}:6443"));
        assert_eq!(setup.names.len(), usize::from(host == "three"));
    }
}

#[test]
fn hosts_may_differ_or_be_unknown() {
    let (old, both) = ([(HAPROXY_CONFIG, HAPROXY)], [(HAPROXY_CONFIG, HAPROXY), (NGINX_CONFIG, NGINX)]);
    let installed = read_all(&[("a", &old), ("b", &both), ("c", &old), ("d", &[])]);
    let groups: Vec<_> =
        installed.hosts.iter().map(|group| (group.hosts.join(","), group.setup.programs.len())).collect();
    assert_eq!(groups, [("a,c".into(), 1), ("b".into(), 2)]);
    assert_eq!(*installed.unknown_hosts, [name("unseen")]);
}

#[test]
fn a_damaged_file_is_read_without_a_panic_and_its_places_are_in_it() {
    let files = [(HAPROXY_CONFIG, HAPROXY), (NGINX_CONFIG, NGINX), (KEEPALIVED_CONFIG, KEEPALIVED)];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), "[{}\"'\\\\$#@:;é\u{a0} \n]{0,2}"), 1..8);
    samples::for_each(2_000, (prop::sample::select(files.to_vec()), edits), |((path, text), edits)| {
        let mut text = text.to_owned();
        for (at, added) in edits {
            let at = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(at..text.ceil_char_boundary(at + 1), &added);
        }
        let program = read(&[(path, &text)]).programs.remove(0);
        let places = program
            .listeners
            .iter()
            .map(|listener| &listener.place)
            .chain(program.claims.iter().map(|claim| &claim.place));
        assert!(places.into_iter().all(|place| text.is_char_boundary(place.0.as_ref().unwrap().offset)));
    });
}

#[test]
fn a_file_that_was_damaged_in_saving_is_partial_and_not_passed_over() {
    let files = [
        (HAPROXY_CONFIG, HAPROXY.replace('\n', "\r")),
        (KEEPALIVED_CONFIG, KEEPALIVED.replace('\n', "\r")),
        ("/etc/kubernetes/manifests/kube-vip.yaml", KUBE_VIP.replace("  ", "\t")),
        ("/etc/kubernetes/manifests/nginx-proxy.yml", String::new()),
    ];
    for (path, text) in &files {
        assert!(read(&[(path, text)]).programs[0].partial, "{path}");
    }
}
