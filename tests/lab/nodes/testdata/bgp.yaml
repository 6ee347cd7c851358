cluster:
  endpoint: {address: 198.51.100.10}
  balancer:
    type: kube-vip
    mode: bgp
    bgp:
      peers: [{address: 192.0.2.1, as: 65001}]
