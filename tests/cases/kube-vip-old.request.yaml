# An old image, the kubelet that ignores host aliases, and one odd interface.
op: render
sources: [{file: examples/kube-vip.yaml}]
set: {cluster.kubernetesVersion: v1.29.0, cluster.balancer.image: "plndr/kube-vip:v0.7.2", "hosts[server-3].interface": eno1}
