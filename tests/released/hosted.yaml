cluster:
  endpoint:
    address: "198.51.100.10"
  balancer:
    type: hosted
    nodePort: 30001
  revision: 1
hosts:
  - name: cp-1
    roles: [control-plane]
    networkData:
      version: 2
      ethernets:
        oam:
          addresses: ["192.0.2.11/24"]
