# An installer that keeps its files, has its own pod folder, and knows who has joined.
op: render
bundle: true
cluster:
  endpoint: {domain: api.example, address: 192.0.2.10}
  staticPodDir: /etc/kubelet.d
  unmanaged: [hosts-file, kubelet-config]
  balancer: {type: kube-vip}
hosts:
  - name: cp-1
    roles: [control-plane]
    joined: true
    networkData: [{ifname: ens3, addr_info: [{family: inet, local: 192.0.2.11, prefixlen: 24}]}]
  - {name: worker-1, roles: [worker], joined: false}
