cluster:
  balancer: {type: external}
  cloudInit: {}
hosts:
  - {name: cp-1, roles: [control-plane]}
