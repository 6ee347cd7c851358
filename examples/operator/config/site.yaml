# What the administrator decides for every tenant: any field of a fairlead document, policy and templates included.
cluster:
  # Where this cluster's node ports answer. Without it, each tenant must set `domain`.
  # endpoint: {address: 203.0.113.100}
  balancer:
    type: hosted
    # `Deployment` suits many tenants. `image`, `nodeSelector`, `replicas` and `resources` go here too.
    workload: DaemonSet
