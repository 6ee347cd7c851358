# A kubespray inventory in YAML, in front of which the site has a balancer of its own.
all:
  vars:
    apiserver_loadbalancer_domain_name: api.prod.example
    loadbalancer_apiserver: {address: 192.0.2.10, port: 8443}
  hosts:
    cp-1: {ip: 192.0.2.11}
    cp-2: {ip: 192.0.2.12}
    cp-3: {ip: 192.0.2.13}
    worker-1: {ip: 192.0.2.21}
  children:
    kube_control_plane:
      hosts:
        cp-[1:3]:
    etcd:
      children:
        kube_control_plane:
    kube_node:
      hosts:
        worker-1:
