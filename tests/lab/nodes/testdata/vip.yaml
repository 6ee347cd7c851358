cluster:
  endpoint: {domain: api.lab.example, address: 192.0.2.10}
  interface: eth0
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
