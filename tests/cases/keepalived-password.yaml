apiVersion: fairlead.dev/v1
kind: ControlPlaneBalancer
metadata: {name: harbour}
spec:
  cluster:
    endpoint: {address: 192.0.2.100, port: 8443}
    balancer: {type: keepalived, routerId: 9, authPass: "a+b/c=*&-too-long"}
  hosts:
    # No interface is named: the one whose subnet holds the VIP is taken.
    - name: server-1
      roles: [control-plane]
      networkData: |
        version: 1
        config:
          - {type: physical, name: eno1, subnets: [{type: static, address: 198.51.100.7/24}]}
          - {type: physical, name: eno2}
          - {type: bridge, name: br0, bridge_interfaces: [eno2], subnets: [{type: static, address: 192.0.2.101, netmask: 255.255.255.0}]}
    - name: server-2
      roles: [control-plane]
      networkData:
        links:
          - {id: a, type: phy, ethernet_mac_address: "02:00:00:00:00:01"}
          - {id: b, type: bond, bond_links: [a]}
          - {id: c, type: vlan, vlan_link: b, vlan_id: 40, vlan_mac_address: "02:00:00:00:00:01"}
        networks: [{id: api, link: c, type: ipv4, ip_address: 192.0.2.102/24}]
    - {name: server-3, roles: [control-plane], address: 192.0.2.103/24, interface: ens3}
