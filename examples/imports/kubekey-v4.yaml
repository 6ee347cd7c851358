# KubeKey 4: the Inventory has the hosts, and the Config has the balancer.
apiVersion: kubekey.kubesphere.io/v1
kind: Inventory
metadata:
  name: prod
spec:
  hosts:
    cp-1: {connector: {host: 198.51.100.11}, internal_ipv4: 192.0.2.11}
    cp-2: {connector: {host: 198.51.100.12}, internal_ipv4: 192.0.2.12}
    cp-3: {connector: {host: 198.51.100.13}, internal_ipv4: 192.0.2.13}
    worker-1: {connector: {host: 198.51.100.21}, internal_ipv4: 192.0.2.21}
  groups:
    kube_control_plane:
      hosts: [cp-1, cp-2, cp-3]
    kube_worker:
      hosts: [worker-1]
    etcd:
      groups: [kube_control_plane]
---
apiVersion: kubekey.kubesphere.io/v1
kind: Config
spec:
  kubernetes:
    kube_version: v1.33.4
    control_plane_endpoint:
      host: api.prod.example
      type: haproxy
      haproxy:
        health_port: 8082
