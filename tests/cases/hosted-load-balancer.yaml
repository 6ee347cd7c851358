# Hosts with plain addresses, behind a LoadBalancer Service that has a low port.
cluster:
  name: plain
  endpoint: {domain: api.plain.example, address: 198.51.100.10, port: 443}
  balancer:
    type: hosted
    serviceType: LoadBalancer
    labels: {team: "007"}
    annotations: {example.org/note: "a: b # c"}
    serviceAnnotations: {example.org/hostname: api.plain.example}
    tolerations: [{key: edge, operator: Exists}]
    imagePullSecrets: [mirror-login]
    listeners: [{name: https, port: 443, targetPort: 30443, to: worker}]
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
  - {name: worker-1, roles: [worker], address: 192.0.2.21}
