# The largest user data, which only the slower of the two compressors fits.
op: render
sources: [{file: examples/kube-vip.yaml}]
set:
  cluster.balancer: {type: keepalived, unicast: true, localProxy: true}
  cluster.endpoint.port: 8443
  cluster.endpoint.floating: true
  cluster.cloudInit: {platform: ec2}
host: server-1
