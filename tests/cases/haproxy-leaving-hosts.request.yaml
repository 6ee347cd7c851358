# A draining server, and a worker to clean up.
op: render
sources: [{file: examples/haproxy.yaml}]
set: {"hosts[server-1].state": draining, "hosts[node-3].state": absent, cluster.kubeProxy: none}
