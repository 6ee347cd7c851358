hosts:
  - {name: worker-1, roles: [worker, balancer]}
