# What kubeadm must know to run inside containers, added to fairlead's own file for it.
templates:
  kubeadm.yaml: |
    {% extends "kubeadm.yaml" %}
    {% block extra %}
    kubernetesVersion: {{ cluster.kubernetesVersion }}
    imageRepository: images.lab.example
    etcd:
      local:
        imageTag: 3.5.0-lab
        extraArgs: [{name: unsafe-no-fsync, value: "true"}]
    ---
    apiVersion: kubeadm.k8s.io/v1beta4
    kind: InitConfiguration
    skipPhases: [addon/coredns]
    ---
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: cgroupfs
    featureGates: {KubeletInUserNamespace: true}
    failSwapOn: false
    localStorageCapacityIsolation: false
    imageGCHighThresholdPercent: 100
    evictionHard: {nodefs.available: "0%", nodefs.inodesFree: "0%", imagefs.available: "0%"}
    ---
    apiVersion: kubeproxy.config.k8s.io/v1alpha1
    kind: KubeProxyConfiguration
    conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
    {% endblock %}
