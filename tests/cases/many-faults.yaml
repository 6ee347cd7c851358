# Every fault is reported in one pass, each once.
cluster:
  distributon: k3s
  endpoint: {address: 192.0.2.101, port: 99999}
  interface: ens3
  balancer: {type: kube-vip, dial: loopback}
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24, pasword: hunter2}
  - {name: server-2, roles: [controlplane], address: 192.0.2.102/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.101/24}
  - {name: server-3, roles: [control-plane], address: 192.0.2.1O4}
  - {name: "sérver 5", roles: [control-plane]}
  - name: server-6
    roles: [control-plane]
    networkData: |
      version: 2
      ethernets:
        ens3: {dhcp4: true}
         mtu: 9000
