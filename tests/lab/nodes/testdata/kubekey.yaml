apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata:
  name: lab
spec:
  hosts:
    - {name: cp-1, address: 192.0.2.11, internalAddress: 192.0.2.11}
    - {name: cp-2, address: 192.0.2.12, internalAddress: 192.0.2.12}
    - {name: cp-3, address: 192.0.2.13, internalAddress: 192.0.2.13}
    - {name: worker-1, address: 192.0.2.21, internalAddress: 192.0.2.21}
  roleGroups:
    etcd: ["cp-[1:3]"]
    control-plane: ["cp-[1:3]"]
    worker: [worker-1]
  controlPlaneEndpoint:
    internalLoadbalancer: haproxy
    domain: api.lab.example
    port: 6443
