op: render
sources: [{file: examples/kube-vip.yaml}]
set: {cluster.balancer.localProxy: true, cluster.balancer.metricsPort: 2112, cluster.endpoint.address6: "2001:db8::10"}
