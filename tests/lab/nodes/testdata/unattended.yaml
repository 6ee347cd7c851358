# The platform is the one with the least room, so that the scripts are compressed.
cluster:
  initHost: cp-1
  endpoint: {domain: api.lab.example, address: 192.0.2.10, floating: true}
  interface: eth0
  cloudInit: {platform: ec2}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
