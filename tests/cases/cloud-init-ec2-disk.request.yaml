# A worker with a proxy and partitions, whose two scripts are both compressed.
op: render
sources: [{file: examples/cloud-init.yaml}]
set:
  cluster.cloudInit.platform: ec2
  hosts[5].disk: {rootGiB: 2, nodeLocalGiB: 1, cephGiB: 3}
host: node-3
