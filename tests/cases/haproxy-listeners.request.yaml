op: render
sources: [{file: examples/haproxy.yaml}]
set:
  cluster.balancer.metricsPort: 8405
  cluster.balancer.listeners:
    - {name: tunnels, port: 8132, to: control-plane, healthCheck: {port: 8133, path: /healthz}}
    - {port: 5000, addresses: [localhost, "2001:db8::99"], targetPort: 5001, maxConnections: 100}
