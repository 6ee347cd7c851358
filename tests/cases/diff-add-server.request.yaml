# The new host is first by name, and must not join through itself.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/haproxy.yaml}]
  hosts: [{name: server-0, roles: [control-plane], address: 192.0.2.100}]
