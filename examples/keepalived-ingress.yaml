# Two hosts hold a VIP in each address family, for people, joining hosts and the ingress. Each node has a proxy of its own.
cluster:
  kubernetesVersion: v1.33.4
  endpoint: {domain: api.example.org, address: 192.0.2.10, address6: "2001:db8::10"}
  interface: eth0
  balancer:
    type: keepalived
    localProxy: true
    metricsPort: 8405
    listeners:
      - {name: http, port: 80, targetPort: 30080, to: worker}
      - {name: https, port: 443, targetPort: 30443, to: worker, proxyProtocol: v2}
hosts:
  - {name: lb-1, roles: [balancer], address: 192.0.2.5/24, address6: "2001:db8::5/64"}
  - {name: lb-2, roles: [balancer], address: 192.0.2.6/24, address6: "2001:db8::6/64"}
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
  - {name: worker-2, roles: [worker], address: 192.0.2.22/24}
