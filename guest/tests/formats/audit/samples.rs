//! Files with no fault, which the tests then edit.

use serde_json::Value;

use crate::support::*;

pub const HAPROXY: &str = "\
global
    maxconn 8000
defaults
    mode tcp
    timeout connect 2s
    timeout client 4h
    timeout server 4h
frontend front
    bind *:8443
    default_backend back
backend back
    option httpchk GET /readyz
    default-server check check-ssl verify none on-marked-down shutdown-sessions
    server cp-1 192.0.2.11:6443
    server cp-2 192.0.2.12:6443
    server cp-3 192.0.2.13:6443
";

pub const KEEPALIVED: &str = "\
vrrp_script chk {
    script \"/usr/bin/pgrep -x haproxy\"
    interval 1
}
vrrp_instance VI_1 {
    state BACKUP
    interface eth0
    virtual_router_id 77
    priority 100
    authentication {
        auth_type PASS
        auth_pass hunter2
    }
    virtual_ipaddress {
        192.0.2.10/24
    }
    track_script {
        chk
    }
}
";

pub const NGINX: &str = "\
events {}
stream {
    upstream back {
        server 192.0.2.11:6443;
        server 192.0.2.12:6443;
        server 192.0.2.13:6443;
    }
    server {
        listen 8443;
        proxy_connect_timeout 2s;
        proxy_timeout 4h;
        proxy_pass back;
    }
}
";

pub const KUBE_VIP: &str = "\
apiVersion: v1
kind: Pod
spec:
  containers:
    - name: kube-vip
      image: ghcr.io/kube-vip/kube-vip:v1.2.3
      env:
        - {name: cp_enable, value: \"true\"}
        - {name: vip_arp, value: \"true\"}
        - {name: vip_interface, value: eth0}
        - name: address
          value: 192.0.2.10
  volumes:
    - name: kubeconfig
      hostPath:
        path: /etc/kubernetes/admin.conf
";

pub const HOSTS: &str = "\
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
";

pub fn with(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.into(), |text, (old, new)| if old.is_empty() { text + new } else { edited(&text, old, new) })
}

pub fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(spaces))).collect()
}

pub fn check(files: &[(&str, &str)]) -> Value {
    call(&request("check", files))
}

/// Each diagnostic as `SEVERITY CODE: TEXT`, with the text that it underlines.
pub fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let finding = |diagnostic: &Value| {
        let place = &diagnostic["location"];
        let [line, start, end] =
            ["line", "column", "endColumn"].map(|key| place[key].as_u64().unwrap_or(1) as usize - 1);
        let file = files.iter().find(|(name, _)| place["source"] == *name).map_or("", |(_, text)| text);
        let underlined: String = file.lines().nth(line).unwrap_or_default().chars().take(end).skip(start).collect();
        format!("{} {}: {underlined}", text(&diagnostic["severity"]), text(&diagnostic["code"]))
    };
    list(&check(files)["diagnostics"]).iter().map(finding).collect()
}

/// Edits to a sample, and all that is then found.
pub type Row<'r> = (&'r [(&'r str, &'r str)], &'r [&'r str]);

pub fn assert_rows(sample: &str, rows: &[Row]) {
    let wrong = |(edits, due): &Row| {
        let found = findings(&[("input", &with(sample, edits))]);
        (found != *due).then(|| format!("{edits:?}\n  gives {found:?}\n"))
    };
    let faults: String = rows.iter().filter_map(wrong).collect();
    assert!(faults.is_empty(), "{faults}");
}
