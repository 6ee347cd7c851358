//! The files that these rules' examples start from.

use crate::findings::examples::{Edit, Example};

pub const HAPROXY: &str = "\
global
    maxconn 8000
defaults
    mode tcp
    timeout connect 2s
    timeout client 4h
    timeout server 4h
listen api
    bind :8443
    option httpchk GET /readyz
    default-server check check-ssl verify none on-marked-down shutdown-sessions
    server cp-1 192.0.2.11:6443
    server cp-2 192.0.2.12:6443
";

pub const KEEPALIVED: &str = "\
vrrp_script haproxy_runs {
    script \"/usr/bin/pgrep -x haproxy\"
}
vrrp_instance api {
    interface eth0
    virtual_router_id 77
    virtual_ipaddress {
        192.0.2.10
    }
    track_script {
        haproxy_runs
    }
}
";

pub const KUBE_VIP: &str = "\
kind: Pod
spec:
  containers:
    - image: ghcr.io/kube-vip/kube-vip:v1.2.3
      env:
        - {name: cp_enable, value: \"true\"}
        - {name: vip_arp, value: \"true\"}
        - {name: address, value: 192.0.2.10}
";

/// A proxy's config beside its cluster.
pub const DESCRIBED: &str = "\
cluster:
  endpoint: {address: 192.0.2.10, port: 8443}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12}
---
kind: ConfigMap
data:
  haproxy.cfg: |
    listen api
      bind :8443
      server cp-1 192.0.2.11:6443 check
      server cp-2 192.0.2.12:6443 check
";

pub const fn config(base: &'static str, bad: &'static [Edit], good: &'static [Edit]) -> Example {
    Example { language: "text", ..manifest(base, bad, good) }
}

pub const fn manifest(base: &'static str, bad: &'static [Edit], good: &'static [Edit]) -> Example {
    Example::both(base, bad, good).in_op("check")
}
