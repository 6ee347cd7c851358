cluster:
  endpoint: {domain: api.lab.example}
  balancer: {type: haproxy}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
