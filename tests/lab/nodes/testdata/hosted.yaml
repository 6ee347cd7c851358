# The tenant's API server is the management cluster's own.
cluster:
  name: tenant
  endpoint: {address: 192.0.2.11}
  balancer: {type: hosted, namespace: default, nodePort: 31443}
hosts:
  - name: cp-1
    roles: [control-plane]
    networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.11/24]}}}
