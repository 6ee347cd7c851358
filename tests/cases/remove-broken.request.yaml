# A broken cluster still comes down, and server-1 keeps its own address.
op: remove
sources: [{file: examples/kube-vip.yaml}]
set: {cluster.endpoint.address: 192.0.2.101, cluster.balancer.lease.duration: long, cluster.podSubnets: [not-a-subnet]}
