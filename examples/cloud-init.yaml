# User data for Exoscale: a key, the private network, the ingress address, partitions, and each host's first steps.
cluster:
  name: harbour
  kubernetesVersion: v1.34.3
  initHost: server-1
  endpoint:
    domain: api.harbour.example
  balancer:
    type: haproxy
  cloudInit:
    platform: exoscale
    dhcpInterfaces: [eth1]
    privateNetwork: 10.20.0.0/24
    elasticIP: 203.0.113.80
    sshAuthorizedKeys:
      # A made-up key. Put yours in its place.
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH ops@harbour.example
hosts:
  # The private network gives each server a static lease for its address.
  - {name: server-1, roles: [control-plane], address: 10.20.0.11/24}
  - {name: server-2, roles: [control-plane], address: 10.20.0.12/24}
  - {name: server-3, roles: [control-plane], address: 10.20.0.13/24}
  - {name: node-1, roles: [worker], disk: {rootGiB: 40, nodeLocalGiB: 60}}
  - {name: node-2, roles: [worker], disk: {rootGiB: 40, nodeLocalGiB: 60}}
  - {name: node-3, roles: [worker], disk: {rootGiB: 40, nodeLocalGiB: 20, cephGiB: 200}}
