# Both need the same port.
op: diff
format: text
old:
  sources: [{file: examples/haproxy.yaml}]
new:
  sources: [{file: examples/nginx.yaml}]
