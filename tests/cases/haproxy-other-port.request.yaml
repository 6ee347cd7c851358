# Loopback 8443 must work on control-plane hosts too.
op: render
sources: [{file: examples/haproxy.yaml}]
set: {cluster.endpoint.port: 8443, cluster.initHost: server-2}
