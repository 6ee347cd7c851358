kube_vip_enabled: true
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true
kube_vip_address: 192.0.2.10
kube_vip_interface: eth0
loadbalancer_apiserver:
  address: "{{ kube_vip_address }}"
  port: 6443
