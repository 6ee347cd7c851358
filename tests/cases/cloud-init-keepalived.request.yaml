op: render
sources: [{file: examples/keepalived.yaml}]
set:
  cluster.initHost: server-1
  cluster.endpoint.floating: true
  cluster.cloudInit:
    platform: openstack
    sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH]
