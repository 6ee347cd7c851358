//! The fleets that these rules' examples start from.

use crate::findings::examples::{Edit, Example};

pub const KEEPALIVED: &str = "\
cluster:
  endpoint: {address: 192.0.2.10, port: 8443}
  interface: eth0
  balancer: {type: keepalived, routerId: 10}
hosts:
  - {name: a-1, roles: [control-plane], address: 192.0.2.11/24}
---
cluster:
  endpoint: {address: 192.0.2.20, port: 8443}
  interface: eth0
  balancer: {type: keepalived, routerId: 20}
hosts:
  - {name: b-1, roles: [control-plane], address: 192.0.2.21/24}
";

pub const HOSTED: &str = "\
cluster:
  name: tenant-a
  balancer: {type: hosted, nodePort: 30001}
  endpoint: {domain: a.example.org}
hosts:
  - name: a-1
    roles: [control-plane]
    networkData: {version: 2, ethernets: {eno1: {addresses: [192.0.2.11/24]}}}
---
cluster:
  name: tenant-b
  balancer: {type: hosted, nodePort: 30002}
  endpoint: {domain: b.example.org}
hosts:
  - name: b-1
    roles: [control-plane]
    networkData: {version: 2, ethernets: {eno1: {addresses: [192.0.2.21/24]}}}
";

pub const fn breaking(base: &'static str, bad: &'static [Edit]) -> Example {
    Example::breaking(base, bad).in_op("check --fleet")
}
