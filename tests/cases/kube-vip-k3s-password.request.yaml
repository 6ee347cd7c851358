op: render
sources: [{file: examples/kube-vip-bgp.yaml}]
set: {"cluster.balancer.bgp.peers[0].password": "pa$$ word"}
