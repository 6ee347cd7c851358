# A review whose object has an error and a warning.
op: admit
sources:
  - name: review.yaml
    text: |
      apiVersion: admission.k8s.io/v1
      kind: AdmissionReview
      request:
        uid: u-1
        kind: {group: fairlead.dev, version: v1, kind: ControlPlaneBalancer}
        object:
          apiVersion: fairlead.dev/v1
          kind: ControlPlaneBalancer
          metadata: {name: a}
          spec:
            hosts:
              - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
              - {name: cp-2, roles: [control-plane], address: 192.0.2.11}
