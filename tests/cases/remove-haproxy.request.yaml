# Takes the balancer off all hosts.
op: remove
sources: [{file: examples/haproxy.yaml}]
