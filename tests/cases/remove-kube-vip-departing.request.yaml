# Only the departing host gives the VIP up.
op: remove
sources: [{file: examples/kube-vip.yaml}]
host: server-1
