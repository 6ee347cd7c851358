cluster:
  name: prod
  revision: 2
  kubernetesVersion: v1.34.3
  endpoint: {domain: api.prod.example, address: 192.0.2.10, port: 8443}
  interface: eth0
  balancer: {type: keepalived, routerId: 60}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24, labels: {rack: a}}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24, labels: {rack: b}}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24, labels: {rack: c}}
