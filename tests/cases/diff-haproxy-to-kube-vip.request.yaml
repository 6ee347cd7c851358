# The proxies go last.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/kube-vip.yaml}]
  set: {cluster.initHost: null}
