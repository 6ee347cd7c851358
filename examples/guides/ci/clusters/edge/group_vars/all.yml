loadbalancer_apiserver:
  address: 198.51.100.10
  port: 6443
apiserver_loadbalancer_domain_name: api.edge.example
