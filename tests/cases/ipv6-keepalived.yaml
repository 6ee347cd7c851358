# IPv6 only, on RKE2's servers, where the supervisor has port 9345 to itself.
cluster:
  distribution: rke2
  endpoint: {address: "2001:db8::100", port: 8443}
  interface: ens3
  balancer: {type: keepalived, routerId: 9, unicast: true}
hosts:
  - {name: server-1, roles: [control-plane], address: "2001:db8::101/64"}
  - {name: server-2, roles: [control-plane], address: "2001:db8::102/64"}
  - {name: server-3, roles: [control-plane], address: "2001:db8::103/64", state: draining}
