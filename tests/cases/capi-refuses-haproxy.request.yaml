op: render
format: capi
sources: [{file: examples/haproxy.yaml}]
