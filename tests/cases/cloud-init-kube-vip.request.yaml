op: render
sources: [{file: examples/kube-vip.yaml}]
set:
  cluster.initHost: server-1
  cluster.endpoint.floating: true
  cluster.cloudInit:
    platform: exoscale
    sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH]
