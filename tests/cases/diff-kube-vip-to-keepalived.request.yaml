# Both need the same VIP, and the new one has a password.
op: diff
format: text
old:
  sources: [{file: examples/kube-vip.yaml}]
new:
  sources: [{file: examples/kube-vip.yaml}]
  set: {cluster.balancer.type: keepalived, cluster.balancer.routerId: 9, cluster.balancer.authPass: hunter2, cluster.endpoint.port: 8443}
