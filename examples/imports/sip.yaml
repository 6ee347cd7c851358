# Airship SIP: three of the four hosts are chosen, each from another rack.
apiVersion: airship.airshipit.org/v1
kind: SIPCluster
metadata: {name: tenant-a, namespace: tenants}
spec:
  nodes:
    ControlPlane:
      labelSelector:
        matchLabels: {example.org/flavor: control-plane}
      topologyKey: example.org/rack
      count: {active: 3, standby: 0}
  services:
    loadBalancerControlPlane:
      - nodePort: 30001
        nodeInterfaceId: oam-ipv4
        clusterIP: 198.51.100.10
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: metal-1
  labels: {example.org/flavor: control-plane, example.org/rack: r1}
spec:
  networkData: {name: metal-1-network}
---
apiVersion: v1
kind: Secret
metadata: {name: metal-1-network}
stringData:
  networkData: |
    links: [{id: nic0, type: phy, name: eno1}]
    networks: [{id: oam-ipv4, link: nic0, type: ipv4, ip_address: 192.0.2.11, netmask: 255.255.255.0}]
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: metal-2
  labels: {example.org/flavor: control-plane, example.org/rack: r1}
spec:
  networkData: {name: metal-2-network}
---
apiVersion: v1
kind: Secret
metadata: {name: metal-2-network}
stringData:
  networkData: |
    links: [{id: nic0, type: phy, name: eno1}]
    networks: [{id: oam-ipv4, link: nic0, type: ipv4, ip_address: 192.0.2.12, netmask: 255.255.255.0}]
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: metal-3
  labels: {example.org/flavor: control-plane, example.org/rack: r2}
spec:
  networkData: {name: metal-3-network}
---
apiVersion: v1
kind: Secret
metadata: {name: metal-3-network}
stringData:
  networkData: |
    links: [{id: nic0, type: phy, name: eno1}]
    networks: [{id: oam-ipv4, link: nic0, type: ipv4, ip_address: 192.0.2.13, netmask: 255.255.255.0}]
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: metal-4
  labels: {example.org/flavor: control-plane, example.org/rack: r3}
spec:
  networkData: {name: metal-4-network}
---
apiVersion: v1
kind: Secret
metadata: {name: metal-4-network}
stringData:
  networkData: |
    links: [{id: nic0, type: phy, name: eno1}]
    networks: [{id: oam-ipv4, link: nic0, type: ipv4, ip_address: 192.0.2.14, netmask: 255.255.255.0}]
