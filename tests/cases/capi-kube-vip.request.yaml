op: render
format: capi
sources: [{file: examples/kube-vip.yaml}]
