op: fn
sources:
  - name: stdin
    text: |
      apiVersion: config.kubernetes.io/v1
      kind: ResourceList
      items:
        # A comment survives.
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: untouched}}
      functionConfig:
        apiVersion: fairlead.dev/v1
        kind: ControlPlaneBalancer
        metadata: {name: edge, namespace: infra}
        spec:
          cluster: {endpoint: {domain: api.edge.example}, balancer: {type: haproxy}}
          hosts:
            - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
            - {name: worker-1, roles: [worker]}
