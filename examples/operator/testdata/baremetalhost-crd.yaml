# The few fields of Metal3's BareMetalHost that the tests need.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: baremetalhosts.metal3.io
spec:
  group: metal3.io
  scope: Namespaced
  names: {kind: BareMetalHost, plural: baremetalhosts}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                preprovisioningNetworkDataName: {type: string}
                networkData:
                  type: object
                  properties:
                    name: {type: string}
                    namespace: {type: string}
