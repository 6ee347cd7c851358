op: render
format: manifests
sources: [{file: examples/hosted.yaml}]
