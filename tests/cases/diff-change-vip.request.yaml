# Clients take a detour while the VIP changes.
op: diff
format: text
old:
  sources: [{file: examples/kube-vip.yaml}]
new:
  sources: [{file: examples/kube-vip.yaml}]
  set: {cluster.endpoint.address: 192.0.2.99}
