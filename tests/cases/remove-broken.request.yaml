# A broken cluster still comes down, and server-1 keeps its own address.
op: remove
sources: [{file: examples/kube-vip.yaml}]
set: {cluster.endpoint.address: 192.0.2.101, "hosts[server-2].address": not-an-address, cluster.colour: blue}
