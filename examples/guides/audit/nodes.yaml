# What `kubectl get nodes -o yaml` prints, cut down to the fields that are read.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp-1
      labels: {node-role.kubernetes.io/control-plane: ""}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.11}]
      nodeInfo: {kubeletVersion: v1.33.4}
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp-2
      labels: {node-role.kubernetes.io/control-plane: ""}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.12}]
      nodeInfo: {kubeletVersion: v1.33.4}
  - apiVersion: v1
    kind: Node
    metadata:
      name: cp-3
      labels: {node-role.kubernetes.io/control-plane: ""}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.13}]
      nodeInfo: {kubeletVersion: v1.33.4}
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
    status:
      addresses: [{type: InternalIP, address: 192.0.2.21}]
      nodeInfo: {kubeletVersion: v1.33.4}
