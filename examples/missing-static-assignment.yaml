# Broken on purpose: server-2 gets its address from DHCP, so it cannot be a backend.
cluster:
  name: harbour
  endpoint:
    domain: api.harbour.example
  interface: ens3
  balancer:
    type: haproxy
hosts:
  - name: server-1
    roles: [control-plane]
    networkData:
      version: 2
      ethernets:
        ens3: {addresses: [192.0.2.101/24]}
  - name: server-2
    roles: [control-plane]
    networkData:
      version: 2
      ethernets:
        ens3: {dhcp4: true}
  - name: server-3
    roles: [control-plane]
    networkData:
      version: 2
      ethernets:
        ens3: {addresses: [192.0.2.103/24]}
  - name: node-1
    roles: [worker]
