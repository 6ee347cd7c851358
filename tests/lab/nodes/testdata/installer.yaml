# The lab makes its machines and its clients from this. The installer has these settings built in.
cluster:
  endpoint: {domain: api.lab.example, address: 192.0.2.10, port: 8443}
  interface: eth0
  balancer: {type: keepalived}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
