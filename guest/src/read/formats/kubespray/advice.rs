//! The general rules' help, in kubespray's variables.

use crate::read::format::Advice;

pub const ADVICE: &[Advice] = &[
    ("missing-static-assignment", "address", "Give the host `ip`, with the address at which the other nodes reach it."),
    ("no-control-plane", "hosts", "Put the hosts that run an API server in the group `kube_control_plane`."),
    (
        "single-point-of-failure",
        "hosts",
        "Put three hosts in `kube_control_plane`, so that the API survives the loss of one.",
    ),
    (
        "even-control-plane",
        "hosts",
        "Put an odd number of hosts in the group `etcd`, unless this is a step in replacing one.",
    ),
    ("missing-cert-san", "certSANs", "Add what is missing to `supplementary_addresses_in_ssl_keys`."),
    ("unknown-version", "kubernetesVersion", "Set `kube_version`."),
    (
        "slow-failover",
        "type",
        "Set `loadbalancer_apiserver_type: haproxy`, which takes such a server out within seconds.",
    ),
    (
        "short-idle-timeout",
        "idle",
        "Set `loadbalancer_apiserver_keepalive_timeout: 4h`. Health checks deal with dead servers.",
    ),
    ("port-conflict", "healthPort", "Set `loadbalancer_apiserver_healthcheck_port` to a free port."),
    (
        "missing-vip",
        "address",
        "Set `kube_vip_address` to an address that no machine has and no DHCP server gives out.",
    ),
    (
        "unknown-vip-subnet",
        "address",
        "An inventory has no prefix lengths. Give each host's as in `--set 'hosts[NAME].address=192.0.2.11/24'`.",
    ),
    ("guessed-interface", "interface", "Set `kube_vip_interface`, for all hosts or for each."),
    ("untranslated-port", "port", "Give the `port` of `loadbalancer_apiserver` the value of `kube_apiserver_port`."),
    ("ipvs-conflict", "kubeProxy", "Set `kube_proxy_strict_arp: true`."),
    ("ipvs-conflict", "strictARP", "Set `kube_proxy_strict_arp: false`."),
    ("ipvs-conflict", "lb_enable", "Add the VIP to `kube_proxy_exclude_cidrs`, as a subnet of one address."),
    ("second-service-balancer", "svc_enable", "Set `kube_vip_services_enabled: false`, or `metallb_enabled: false`."),
    (
        "short-lease",
        "lease",
        "Set `kube_vip_leaseduration: 15` and `kube_vip_renewdeadline: 10`, unless etcd is on fast disks.",
    ),
    ("slow-failover", "lease", "Set `kube_vip_leaseduration: 15` and `kube_vip_renewdeadline: 10`."),
    (
        "invalid-lease",
        "lease",
        "Set `kube_vip_leaseduration: 15`, `kube_vip_renewdeadline: 10` and `kube_vip_retryperiod: 1`, or others in that proportion.",
    ),
    ("missing-bgp-peer", "peers", "Set `kube_vip_bgp_peeraddress` and `kube_vip_bgp_peeras` to your router's."),
    ("duplicate-router-id", "", "Set `kube_vip_bgp_routerid` for each host, or for none."),
    ("unknown-version", "image", "Set `kube_vip_image_tag` to a tag such as `v1.2.3`."),
];
