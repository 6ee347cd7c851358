# The worker's one haproxy serves the VIP and its own loopback.
op: render
sources: [{file: examples/keepalived-ingress.yaml}]
set:
  cluster.endpoint.port: 8443
  hosts[worker-1].roles: [worker, balancer]
  hosts[worker-1].address6: 2001:db8::21/64
