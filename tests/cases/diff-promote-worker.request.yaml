# Its proxy leaves port 6443 before it joins again.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/haproxy.yaml}]
  set: {"hosts[node-1].roles": [control-plane]}
