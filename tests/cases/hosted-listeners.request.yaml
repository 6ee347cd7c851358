op: render
sources: [{file: examples/hosted.yaml}]
set:
  cluster.balancer.metricsPort: 8405
  cluster.balancer.listeners: [{name: a-name-too-long-for-a-port, port: 31443, targetPort: 443, addresses: [192.0.2.21], proxyProtocol: v1}]
