# A DaemonSet, and a second haproxy for the workers.
op: render
sources: [{file: examples/hosted.yaml}]
set: {cluster.balancer.workload: DaemonSet, cluster.balancer.workerPorts: [31000-31001], "hosts[server-3].roles": [control-plane, worker], cluster.balancer.nodePort: 31444, cluster.name: harbour-b}
