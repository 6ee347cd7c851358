# Touches only the new host.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/haproxy.yaml}]
  hosts: [{name: node-4, roles: [worker]}]
