apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata: {name: harbour}
spec:
  hosts:
    - {name: kk1, address: 203.0.113.1, internalAddress: "192.0.2.101, 2001:db8::101", password: hunter2}
    - {name: kk2, internalAddress: "2001:db8::102,192.0.2.102"}
    - {name: kk3, address: 192.0.2.103}
    - {name: kk4, address: 192.0.2.111}
    - {name: registry, address: 192.0.2.200}
  roleGroups:
    master: [kk1]
    control-plane: ["kk[2:3]"]
    worker: ["kk[3:4]"]
    registry: [registry]
  controlPlaneEndpoint: {internalLoadbalancer: haproxy, address: "", port: "6443"}
  kubernetes: {version: v1.33.4}
  registry: {privateRegistry: registry.example.org/mirror, namespaceOverride: kubesphereio}
---
kind: ClusterConfiguration
