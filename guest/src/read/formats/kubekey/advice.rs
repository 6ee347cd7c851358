//! The general rules' help, in KubeKey's fields.

use crate::read::format::Advice;

const NO_PREFIX: &str =
    "KubeKey has no prefix lengths. Give each host's as in `--set 'hosts[NAME].address=192.0.2.11/24'`.";
const NO_INTERFACE: &str = "KubeKey finds the interface on each host. Name it with `--set cluster.interface=NAME`.";

pub const VERSION_3: &[Advice] = &[
    (
        "missing-static-assignment",
        "address",
        "Give the host `internalAddress`, with the address at which the other nodes reach it.",
    ),
    ("no-control-plane", "hosts", "List the hosts that run an API server under `control-plane` in `roleGroups`."),
    ("missing-cert-san", "certSANs", "Add what is missing to `kubernetes.apiserverCertExtraSans`."),
    (
        "missing-vip",
        "address",
        "Set `controlPlaneEndpoint.address` to an address that no machine has and no DHCP server gives out.",
    ),
    (
        "unused-endpoint-address",
        "address",
        "Remove `controlPlaneEndpoint.address`, or set `internalLoadbalancer: kube-vip`.",
    ),
    ("redundant-proxy", "type", "To give joining nodes and users one address, set `internalLoadbalancer: kube-vip`."),
    ("untranslated-port", "port", "Set `controlPlaneEndpoint.port: 6443`."),
    ("port-conflict", "endpoint.port", "Set `controlPlaneEndpoint.port` to a free port."),
    ("ipvs-conflict", "kubeProxy", "Set `kubernetes.kubeProxyConfiguration.ipvs.strictARP: true`."),
    ("ipvs-conflict", "strictARP", "Set `kubernetes.kubeProxyConfiguration.ipvs.strictARP: false`."),
    (
        "ipvs-conflict",
        "lb_enable",
        "Add the VIP to `kubernetes.kubeProxyConfiguration.ipvs.excludeCIDRs`, as a subnet of one address.",
    ),
    ("unknown-vip-subnet", "address", NO_PREFIX),
    ("guessed-interface", "interface", NO_INTERFACE),
];

pub const VERSION_4: &[Advice] = &[
    (
        "missing-static-assignment",
        "address",
        "Give the host `internal_ipv4`, with the address at which the other nodes reach it.",
    ),
    ("no-control-plane", "hosts", "List the hosts that run an API server in the group `kube_control_plane`."),
    ("missing-cert-san", "certSANs", "Add what is missing to `kubernetes.apiserver.certSANs`."),
    ("unknown-version", "kubernetesVersion", "Set `kubernetes.kube_version`."),
    (
        "missing-vip",
        "address",
        "Set `kubernetes.control_plane_endpoint.kube_vip.address` to an address that no machine has and no DHCP server gives out.",
    ),
    (
        "redundant-proxy",
        "type",
        "To give joining nodes and users one address, set `kubernetes.control_plane_endpoint.type: kube-vip`.",
    ),
    (
        "untranslated-port",
        "port",
        "Remove `kubernetes.control_plane_endpoint.port`, so that it is the API servers' own.",
    ),
    ("port-conflict", "endpoint.port", "Set `kubernetes.control_plane_endpoint.port` to a free port."),
    ("port-conflict", "healthPort", "Set `kubernetes.control_plane_endpoint.haproxy.health_port` to a free port."),
    ("ipvs-conflict", "kubeProxy", "Set `kubernetes.kube_proxy.config.ipvs.strictARP: true`."),
    ("ipvs-conflict", "strictARP", "Set `kubernetes.kube_proxy.config.ipvs.strictARP: false`."),
    (
        "ipvs-conflict",
        "lb_enable",
        "Add the VIP to `kubernetes.kube_proxy.config.ipvs.excludeCIDRs`, as a subnet of one address.",
    ),
    ("unknown-vip-subnet", "address", NO_PREFIX),
    ("guessed-interface", "interface", NO_INTERFACE),
];
