hosts:
  - {name: worker-1, roles: [control-plane]}
