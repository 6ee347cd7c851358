# A DigitalOcean balancer for the droplets with one tag. The account has none yet, so the plan creates it.
cluster:
  name: harbour
  kubernetesVersion: v1.34.3
  balancer:
    type: digitalocean
    name: api-harbour
    region: ams3
    dropletTag: harbour-control-plane
hosts:
  - {name: server-1, roles: [control-plane]}
  - {name: server-2, roles: [control-plane]}
  - {name: server-3, roles: [control-plane]}
  - {name: node-1, roles: [worker]}
observed:
  # The answer to GET /v2/load_balancers?per_page=200. A listing that is given as a file of its own replaces it.
  digitalocean:
    load_balancers: []
    meta: {total: 0}
