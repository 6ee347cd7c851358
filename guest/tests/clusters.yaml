# Between them, these render every template and state every field that takes text.
# Each password starts with z, q and 7, which the tests look for.
cluster:
  name: quay
  kubernetesVersion: v1.33.4
  initHost: cp-1
  endpoint: {domain: api.quay.example}
  podSubnets: [10.244.0.0/16]
  serviceSubnets: [10.96.0.0/12]
  certSANs: [api.quay.example, quay.example]
  imageRegistry: registry.example/mirror
  balancer:
    type: haproxy
    configDir: /etc/quay
    timeouts: {connect: 3s, idle: 2h}
    healthCheck: {interval: 2s, path: /readyz}
  cloudInit:
    sshAuthorizedKeys:
      - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g admin
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24, labels: {rack: a}}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24, address6: "2001:db8::12/64", labels: {rack: b}}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: node-1, roles: [worker], address: 192.0.2.21/24, disk: {device: /dev/sda, rootGiB: 20, nodeLocalGiB: 10}}
  - {name: node-2, roles: [worker], address: 198.51.100.22}
  - {name: node-9, roles: [worker], state: absent}
---
cluster:
  distribution: rke2
  endpoint: {domain: api.quay.example, port: 7443}
  balancer: {type: nginx, image: "registry.example/nginx:1.30"}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12, state: draining}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13}
  - {name: node-1, roles: [worker], address: 192.0.2.21}
---
cluster:
  kubernetesVersion: v1.29.4
  initHost: cp-1
  endpoint: {address: 203.0.113.10}
  balancer:
    type: kube-vip
    mode: bgp
    bgp:
      as: 64512
      peers:
        - {address: 192.0.2.2, as: 64513, password: zq7flow}
        - address: 192.0.2.3
          as: 64513
          password: "zq7quoted"
    env:
      vip_loglevel: "4"
      provider_token: zq7token
  cloudInit: {}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: node-1, roles: [worker], address: 192.0.2.21/24}
---
cluster:
  distribution: k3s
  endpoint: {address: 192.0.2.10, address6: "2001:db8::10"}
  interface: eth0
  balancer: {type: kube-vip, env: {vip_loglevel: "4"}}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24, interface: eth1}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: node-1, roles: [worker], address: 192.0.2.21/24}
---
cluster:
  endpoint: {domain: api.quay.example, address: 192.0.2.10, port: 8443}
  interface: eth0
  balancer:
    type: keepalived
    routerId: 77
    unicast: true
    authPass: zq7vrrp
    metricsPort: 8405
    listeners:
      - {name: https, port: 443, targetPort: 30443, proxyProtocol: v2, healthCheck: {port: 10254, path: /healthz}}
      - {port: 5000, addresses: [198.51.100.9, registry.quay.example]}
    localProxy: true
    localProxySettings: {image: "registry.example/haproxy:3.2", configDir: /etc/quay}
  cloudInit: {}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - name: cp-3
    roles: [control-plane]
    networkData: |
      version: 2
      ethernets:
        eth0: {addresses: [192.0.2.13/24]}
      wifis:
        wlan0:
          access-points:
            office:
              password: zq7wifi
  - {name: node-1, roles: [worker], address: 192.0.2.21/24}
---
cluster:
  name: quay
  endpoint: {address: 203.0.113.10}
  interface: eth0
  balancer:
    type: hosted
    namespace: quay
    nodePort: 31443
    workload: Deployment
    nodeSelector: {example.org/pool: edge}
    resources: {requests: {cpu: 50m}, limits: {memory: 128Mi}}
hosts:
  - name: cp-1
    roles: [control-plane]
    namespace: metal
    networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.11/24]}}}
  - name: cp-2
    roles: [control-plane]
    networkData:
      links: [{id: eth0, type: phy, ethernet_mac_address: "02:00:00:00:00:02"}]
      networks: [{id: eth0, type: ipv4, link: eth0, ip_address: 192.0.2.12, netmask: 255.255.255.0}]
---
cluster:
  name: quay
  balancer:
    type: digitalocean
    name: api-quay
    region: ams3
    dropletTag: quay-control-plane
    healthCheck: {protocol: https, path: /readyz}
  cloudInit: {}
hosts:
  - {name: cp-1, roles: [control-plane]}
  - {name: node-1, roles: [worker]}
---
cluster:
  endpoint: {domain: api.quay.example}
  balancer: {type: external}
  cloudInit: {dhcpInterfaces: [eth1], elasticIP: 203.0.113.7}
hosts:
  - {name: cp-1, roles: [control-plane]}
  - {name: node-1, roles: [worker]}
