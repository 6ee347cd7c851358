kube_version: 1.33.4
kube_proxy_mode: ipvs
kube_proxy_strict_arp: true
