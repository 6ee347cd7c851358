op: render
format: capi
sources: [{file: examples/cluster-api/balancer.yaml}, {file: examples/cluster-api/cluster-template.yaml}]
