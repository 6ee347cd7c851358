# The balancer is somebody else's. fairlead checks the cluster and gives the certificate names.
cluster:
  name: harbour
  kubernetesVersion: v1.34.3
  endpoint:
    domain: api.harbour.example
    address: 203.0.113.100
  balancer:
    type: external
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24}
  - {name: server-2, roles: [control-plane], address: 192.0.2.102/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.103/24}
  - {name: node-1, roles: [worker], address: 192.0.2.111/24}
  - {name: node-2, roles: [worker], address: 192.0.2.112/24}
  - {name: node-3, roles: [worker], address: 192.0.2.113/24}
