apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostedbalancers.fairlead.dev
spec:
  group: fairlead.dev
  scope: Namespaced
  names: {kind: HostedBalancer, listKind: HostedBalancerList, plural: hostedbalancers, singular: hostedbalancer}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: URL, type: string, jsonPath: .status.url}
        - {name: Revision, type: integer, jsonPath: .status.revision}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A haproxy in this cluster, in front of the API servers of a tenant cluster of the same name.
          type: object
          required: [spec]
          x-kubernetes-validations:
            - rule: self.metadata.name.matches('^[a-z0-9-]{1,46}$')
              message: the name becomes part of a Service's, so it may have at most 46 characters and no dots
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [nodePort, controlPlane]
              properties:
                nodePort:
                  description: The port on this cluster's nodes that leads to the tenant's API.
                  type: integer
                  minimum: 1
                  maximum: 65535
                controlPlane:
                  description: Selects the BareMetalHosts in this namespace that run the tenant's API servers.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: &selector
                    matchLabels:
                      type: object
                      additionalProperties: {type: string}
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties:
                          key: {type: string}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, items: {type: string}}
                workers:
                  description: Selects the BareMetalHosts in this namespace that are the tenant's workers.
                  type: object
                  x-kubernetes-map-type: atomic
                  properties: *selector
                workerPorts:
                  description: Ports on this cluster's nodes that lead to the same port on the tenant's workers.
                  type: array
                  maxItems: 32
                  x-kubernetes-list-type: set
                  items: {type: integer, minimum: 1, maximum: 65535}
                interface:
                  description: The load-balanced interface, or a network id in OpenStack network data.
                  type: string
                  maxLength: 255
                domain:
                  description: The name that the tenant's clients dial. The operator makes no DNS record for it.
                  type: string
                  maxLength: 253
                distribution:
                  description: How the tenant's Kubernetes is installed. The default is kubeadm.
                  type: string
                  enum: [kubeadm, k3s, rke2]
                anonymousAuth:
                  description: Whether its API servers answer /readyz without credentials. By default only kubeadm's do.
                  type: boolean
                revision:
                  description: Moves the balancer to this revision of fairlead's output. By default it keeps status.revision.
                  type: integer
                  minimum: 1
            status:
              type: object
              properties:
                revision:
                  description: The revision of fairlead's output that is applied. A newer operator applies no other unasked.
                  type: integer
                url:
                  description: Where clients reach the tenant's API.
                  type: string
                certSANs:
                  description: The names that the certificates of the tenant's API servers need.
                  type: array
                  items: {type: string}
                conditions:
                  description: Ready lists the errors, and Warnings the warnings.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string, maxLength: 32768}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
