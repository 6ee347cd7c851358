# A template for clusterctl, without the provider's own objects. It has no balancer yet.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  controlPlaneEndpoint:
    host: ${CONTROL_PLANE_ENDPOINT_IP}
    port: 6443
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-servers
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: Metal3Cluster
    name: ${CLUSTER_NAME}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-servers
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT:=3}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: ${CLUSTER_NAME}-servers
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        certSANs:
          - api.harbour.example
    files:
      - path: /etc/motd
        content: |
          A server of ${CLUSTER_NAME}. Cluster API replaces it at will.
    preKubeadmCommands:
      - mkdir -p /var/log/kubernetes # for the audit log
    postKubeadmCommands:
      - date > /var/log/kubernetes/joined
