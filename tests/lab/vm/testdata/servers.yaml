cluster:
  initHost: cp-1
  endpoint: {domain: api.lab.example}
  balancer: {type: haproxy, image: "images.lab.example/haproxy:3.0"}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
