# One DaemonSet for each interface name.
op: render
sources: [{file: examples/kube-vip.yaml}]
set: {cluster.distribution: rke2, "hosts[server-3].interface": eno1, "hosts[server-2].state": draining}
