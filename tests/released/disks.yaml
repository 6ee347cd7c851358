cluster:
  endpoint:
    domain: api.prod.example
  balancer:
    type: external
  cloudInit: {}
  revision: 1
hosts:
  - name: cp-1
    roles: [control-plane]
    disk:
      rootGiB: 20
      cephGiB: 30
