# The examples use the same addresses, so as a fleet they clash.
op: check
fleet: true
format: text
sources: [{file: examples/keepalived.yaml}, {file: examples/kube-vip.yaml}, {file: examples/hosted.yaml}]
