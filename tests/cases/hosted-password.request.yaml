op: render
sources: [{file: examples/hosted.yaml}]
set: {cluster.balancer.healthCheck.path: "/readyz?token=sesame"}
