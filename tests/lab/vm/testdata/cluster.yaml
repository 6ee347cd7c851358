cluster:
  endpoint: {domain: api.lab.example}
  balancer: {type: haproxy}
  cloudInit:
    platform: ec2
    dhcpInterfaces: [eth1]
    elasticIP: 203.0.113.80
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: worker-1, roles: [worker], disk: {rootGiB: 4, nodeLocalGiB: 2, cephGiB: 3}}
