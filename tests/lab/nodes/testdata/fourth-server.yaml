hosts:
  - {name: cp-4, roles: [control-plane], address: 192.0.2.14/24}
