# The haproxy runs in a management cluster, whose nodes answer at 203.0.113.100.
cluster:
  name: harbour
  endpoint:
    address: 203.0.113.100
  interface: bond0.40
  balancer:
    type: hosted
    namespace: harbour
    nodePort: 31443
    workload: Deployment
hosts:
  - name: server-1
    roles: [control-plane]
    networkData:
      version: 2
      ethernets: {eno1: {}, eno2: {}}
      bonds: {bond0: {interfaces: [eno1, eno2]}}
      vlans: {bond0.40: {id: 40, link: bond0, addresses: [192.0.2.101/24]}}
  - name: server-2
    roles: [control-plane]
    networkData:
      version: 2
      ethernets: {eno1: {}, eno2: {}}
      bonds: {bond0: {interfaces: [eno1, eno2]}}
      vlans: {bond0.40: {id: 40, link: bond0, addresses: [192.0.2.102/24]}}
  - name: server-3
    roles: [control-plane]
    networkData:
      version: 2
      ethernets: {eno1: {}, eno2: {}}
      bonds: {bond0: {interfaces: [eno1, eno2]}}
      vlans: {bond0.40: {id: 40, link: bond0, addresses: [192.0.2.103/24]}}
