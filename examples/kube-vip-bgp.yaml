# On k3s, with the address announced to two routers. It need not be in the servers' subnet.
cluster:
  name: harbour
  distribution: k3s
  kubernetesVersion: v1.34.3+k3s1
  endpoint:
    address: 203.0.113.100
  balancer:
    type: kube-vip
    mode: bgp
    bgp:
      as: 64512
      peers:
        - {address: 192.0.2.2, as: 64513}
        - {address: 192.0.2.3, as: 64513}
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24}
  - {name: server-2, roles: [control-plane], address: 192.0.2.102/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.103/24}
  - {name: node-1, roles: [worker], address: 192.0.2.111/24}
  - {name: node-2, roles: [worker], address: 192.0.2.112/24}
  - {name: node-3, roles: [worker], address: 192.0.2.113/24}
