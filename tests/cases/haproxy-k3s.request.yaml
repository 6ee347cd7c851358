# k3s has no anonymous /readyz, and agents instead of kubelets.
op: render
sources: [{file: examples/haproxy.yaml}]
set: {cluster.distribution: k3s}
