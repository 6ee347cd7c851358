# One server at a time holds 192.0.2.100. Remove initHost once the cluster exists.
cluster:
  name: harbour
  kubernetesVersion: v1.34.3
  initHost: server-1
  endpoint:
    domain: api.harbour.example
    address: 192.0.2.100
  interface: ens3
  podSubnets: [10.244.0.0/16]
  serviceSubnets: [10.96.0.0/12]
  balancer:
    type: kube-vip
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24}
  - {name: server-2, roles: [control-plane], address: 192.0.2.102/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.103/24}
  - {name: node-1, roles: [worker], address: 192.0.2.111/24}
  - {name: node-2, roles: [worker], address: 192.0.2.112/24}
  - {name: node-3, roles: [worker], address: 192.0.2.113/24}
