cluster:
  name: prod
  revision: 2
  kubernetesVersion: v1.34.3
  endpoint:
    domain: api.prod.example
    address: 192.0.2.10
    port: 8443
  interface: eth0
  balancer:
    type: keepalived
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
  - {name: worker-2, roles: [worker], address: 192.0.2.22/24}
