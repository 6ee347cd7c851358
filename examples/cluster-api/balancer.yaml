# No hosts: Cluster API has yet to make them. clusterctl fills the variable in later.
apiVersion: fairlead.dev/v1
kind: ControlPlaneBalancer
metadata:
  name: harbour
  annotations:
    # Only kustomize needs this.
    config.kubernetes.io/function: |
      exec: {path: kubectl-fairlead, args: [fn]}
spec:
  cluster:
    endpoint:
      address: ${CONTROL_PLANE_ENDPOINT_IP}
    interface: ${VIP_INTERFACE:=eth0}
    balancer:
      type: kube-vip
