# The other servers are verified first.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/haproxy.yaml}]
  set: {"hosts[server-1].state": draining}
