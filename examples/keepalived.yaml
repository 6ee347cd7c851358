# Two machines of their own share 192.0.2.100 and balance RKE2's API and its port 9345.
cluster:
  name: harbour
  distribution: rke2
  kubernetesVersion: v1.34.3+rke2r1
  endpoint:
    domain: api.harbour.example
    address: 192.0.2.100
  interface: ens3
  balancer:
    type: keepalived
    routerId: 100
    unicast: true
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24}
  - {name: server-2, roles: [control-plane], address: 192.0.2.102/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.103/24}
  - {name: node-1, roles: [worker], address: 192.0.2.111/24}
  - {name: node-2, roles: [worker], address: 192.0.2.112/24}
  - {name: node-3, roles: [worker], address: 192.0.2.113/24}
  - {name: balancer-1, roles: [balancer], address: 192.0.2.91/24}
  - {name: balancer-2, roles: [balancer], address: 192.0.2.92/24}
