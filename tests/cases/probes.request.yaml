op: check
probeTargets: true
cluster:
  endpoint: {domain: api.edge.example, address: "2001:db8::10"}
  interface: eth0
  balancer: {type: kube-vip}
hosts:
  - {name: cp-1, roles: [control-plane], address: "2001:db8::11/64"}
  - {name: cp-2, roles: [control-plane], address: "2001:db8::12/64"}
  - {name: cp-3, roles: [control-plane], address: "2001:db8::13/64"}
observed:
  probes:
    - {address: "[2001:db8::10]:6443", certNames: ["*.edge.example", "2001:DB8:0::10"]}
    - {address: "[2001:db8::11]:6443", certNames: [api.edge.example, "2001:db8::10"]}
    - {address: "[2001:db8::12]:6443", certNames: [kubernetes]}
    - {address: "[2001:db8::13]:6443", error: connection refused}
