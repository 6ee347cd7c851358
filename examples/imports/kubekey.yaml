# KubeKey 1 to 3: an haproxy on each worker, kept at KubeKey's own paths.
apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata:
  name: prod
spec:
  hosts:
    - {name: node1, address: 192.0.2.11, internalAddress: 192.0.2.11, user: ubuntu}
    - {name: node2, address: 192.0.2.12, internalAddress: 192.0.2.12, user: ubuntu}
    - {name: node3, address: 192.0.2.13, internalAddress: 192.0.2.13, user: ubuntu}
    - {name: node4, address: 192.0.2.21, internalAddress: 192.0.2.21, user: ubuntu}
    - {name: node5, address: 192.0.2.22, internalAddress: 192.0.2.22, user: ubuntu}
  roleGroups:
    etcd:
      - node[1:3]
    control-plane:
      - node[1:3]
    worker:
      - node[4:5]
  controlPlaneEndpoint:
    internalLoadbalancer: haproxy
    domain: lb.kubesphere.local
    port: 6443
  kubernetes:
    version: v1.33.4
