# Each host has its own router id, and the password makes the pod secret.
op: render
sources: [{file: examples/kube-vip-bgp.yaml}]
set: {cluster.distribution: kubeadm, cluster.kubernetesVersion: v1.34.3, "cluster.balancer.bgp.peers[0].password": "pa$$ word", "cluster.balancer.bgp.peers[1].address": "2001:db8::3"}
