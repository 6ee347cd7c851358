# server-1 runs a kube-vip that also gives Services their addresses.
cluster:
  endpoint: {address: 192.0.2.100}
  interface: ens3
  balancer: {type: kube-vip, env: {svc_enable: "true"}}
  giveUp: [image]
hosts:
  - {name: server-1, roles: [control-plane], address: 192.0.2.101/24}
observed:
  files:
    server-1:
      /etc/kubernetes/manifests/kube-vip.yml: |
        kind: Pod
        spec:
          containers:
            - name: kube-vip
              image: plndr/kube-vip:v0.7.2
              env:
                - {name: address, value: 192.0.2.100}
                - {name: vip_cidr, value: "32"}
                - {name: vip_arp, value: "true"}
                - {name: vip_ddns, value: "false"}
                - {name: svc_enable, value: "true"}
                - {name: vip_leaseduration, value: "5"}
