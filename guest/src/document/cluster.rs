use std::net::IpAddr;

use super::record;
use crate::balancers::Settings;
use crate::cloud_init::CloudInit;
use crate::values::{
    CertName, ClusterName, Domain, HostName, Identifier, Port, Registry, Subnet, Version, Whole, choice,
};

pub const LATEST_REVISION: u32 = 2;

record! {
    /// What holds for the whole cluster.
    pub struct Cluster {
        /// Names the objects that fairlead makes. Default: the object's `metadata.name`, else `kubernetes`.
        /// A `hosted` balancer requires a name.
        "name" name: ClusterName,
        "distribution" distribution: Distribution,
        /// Such as `v1.33.4`. Decides kubeadm's API version and how kube-vip starts.
        "kubernetesVersion" kubernetes_version: Version,
        /// The revision of the output that you have reviewed. A release that renders another refuses. Default: the newest.
        "revision" revision: Whole<1, LATEST_REVISION>,
        /// Only while the cluster does not exist yet: the control-plane host that will create it.
        "initHost" init_host: HostName,
        "endpoint" endpoint: Endpoint,
        /// The port that the API servers listen on. Default: 6443, or 443 for a kops cluster.
        "apiServerPort" api_server_port: Port,
        /// Whether the API servers answer `/readyz` without credentials. Default: true on kubeadm; false on kops, k3s
        /// and RKE2.
        "anonymousAuth" anonymous_auth: bool,
        /// The load-balanced interface, or a network id in OpenStack network data.
        "interface" interface: Identifier,
        "kubeProxy" kube_proxy: KubeProxy,
        "ipvs" ipvs: Ipvs,
        /// The ranges of pod addresses. A VIP must be outside them.
        "podSubnets" pod_subnets: Vec<Subnet>,
        /// The ranges of Service addresses. A VIP must be outside them.
        "serviceSubnets" service_subnets: Vec<Subnet>,
        /// The extra names in the API servers' certificates. If given, they are checked against the endpoint.
        "certSANs" cert_sans: Vec<CertName>,
        /// Replaces the registry of every default image. May hold a path.
        "imageRegistry" image_registry: Registry,
        "balancer" balancer: Settings,
        "cloudInit" cloud_init: CloudInit,
    }
}

record! {
    /// Where clients reach the API.
    pub struct Endpoint {
        /// The name that clients dial.
        "domain" domain: Domain,
        /// The virtual address (VIP), or the address of a balancer outside the cluster.
        "address" address: IpAddr,
        /// Whether the network brings `address` to whichever host holds it, as a provider's floating address that you
        /// have arranged to follow. It then need not be in the hosts' subnet. Default: false.
        "floating" floating: bool,
        /// The port that clients dial. Default: the API servers' port, or the hosted balancer's node port.
        "port" port: Port,
    }
}

record! {
    /// How kube-proxy is set up, if it runs in IPVS mode. fairlead only checks these.
    pub struct Ipvs {
        /// kube-proxy's `ipvs.strictARP`.
        "strictARP" strict_arp: bool,
        /// kube-proxy's `ipvs.excludeCIDRs`.
        "excludeCIDRs" exclude_cidrs: Vec<Subnet>,
    }
}

choice! {
    /// How Kubernetes is installed. Default: the one that `kubernetesVersion` names, else `kubeadm`.
    pub enum Distribution {
        Kubeadm = "kubeadm",
        K3s = "k3s",
        Rke2 = "rke2",
    }
}

choice! {
    /// kube-proxy's mode, or `none` if it does not run. Default: `iptables`.
    pub enum KubeProxy {
        Iptables = "iptables",
        Ipvs = "ipvs",
        Nftables = "nftables",
        Disabled = "none",
    }
}
