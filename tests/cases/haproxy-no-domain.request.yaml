# No domain and no anonymous access, on kubeadm's v1beta3.
op: render
sources: [{file: examples/haproxy.yaml}]
set: {cluster.anonymousAuth: false, cluster.endpoint.domain: null, cluster.kubernetesVersion: "1.30"}
