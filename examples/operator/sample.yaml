apiVersion: fairlead.dev/v1alpha1
kind: HostedBalancer
metadata:
  name: harbour
spec:
  nodePort: 31443
  domain: api.harbour.example
  interface: oam
  controlPlane:
    matchLabels: {role: control-plane}
  workers:
    matchLabels: {role: worker}
