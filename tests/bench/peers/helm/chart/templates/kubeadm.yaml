# Rendered by fairlead. Merge it into the ClusterConfiguration that `kubeadm init` reads.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
controlPlaneEndpoint: "{{ .Values.cluster.endpoint.domain }}:{{ .Values.port }}"
apiServer:
  certSANs:
    - {{ .Values.cluster.endpoint.domain }}
