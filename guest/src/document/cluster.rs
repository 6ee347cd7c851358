use std::net::{IpAddr, Ipv6Addr};

use super::{Asset, CloudInit, Decode, Distribution, record, without_secrets};
use crate::findings::Findings;
use crate::syntax::Node;
use crate::syntax::path::Path;
use crate::values::{
    AbsolutePath, AddressRange, Bounded, CertName, ClusterName, Domain, HostName, Identifier, Port, Registry, Subnet,
    Version, choice,
};

pub const LATEST_REVISION: u32 = 2;

record! {
    /// What holds for the whole cluster.
    pub struct Cluster<'a> {
        /// Names the objects that fairlead makes. Default: the object's `metadata.name`, else `kubernetes`.
        /// A `hosted` balancer requires a name.
        "name" name: ClusterName,
        "distribution" distribution: Distribution,
        /// Such as `v1.33.4`. Decides kubeadm's API version and how kube-vip starts.
        "kubernetesVersion" kubernetes_version: Version,
        /// The revision of the output that you have reviewed. A release that renders another refuses. Default: the newest.
        "revision" revision: Bounded<1, LATEST_REVISION>,
        /// Only while the cluster does not exist yet: the control-plane host that will create it.
        "initHost" init_host: HostName,
        "endpoint" endpoint: Endpoint,
        /// The port that the API servers listen on. Default: 6443, or 443 for a kops cluster.
        "apiServerPort" api_server_port: Port,
        /// Whether the API servers answer `/readyz` without credentials. Default: true on kubeadm; false on kops, k3s
        /// and RKE2.
        "anonymousAuth" anonymous_auth: bool,
        /// Whether etcd, or another datastore, runs on none of the hosts. Default: false.
        "externalEtcd" external_etcd: bool,
        /// The load-balanced interface, or a network id in OpenStack network data.
        "interface" interface: Identifier,
        "kubeProxy" kube_proxy: KubeProxy,
        "ipvs" ipvs: Ipvs,
        /// The ranges of pod addresses. A VIP must be outside them.
        "podSubnets" pod_subnets: Vec<Subnet>,
        /// The ranges of Service addresses. A VIP must be outside them.
        "serviceSubnets" service_subnets: Vec<Subnet>,
        /// What MetalLB or the like hands out to Services of type LoadBalancer, if one runs. A VIP must be outside it.
        "servicePools" service_pools: Vec<AddressRange>,
        /// The extra names in the API servers' certificates. If given, they are checked against the endpoint.
        "certSANs" cert_sans: Vec<CertName>,
        /// Replaces the registry of every default image. May hold a path.
        "imageRegistry" image_registry: Registry,
        /// The folder in which kubelet looks for static pods. Default: the distribution's.
        "staticPodDir" static_pod_dir: AbsolutePath,
        /// The hosts' files that you or your installer edit. Where a plan would edit one, its runs have a duty instead.
        "unmanaged" unmanaged: Vec<Unmanaged>,
        "balancer" balancer: BalancerFields<'a>,
        /// What a takeover may drop of the running balancer: ports, VIPs, `routerId`, `authPass`, `image` and `services`.
        "giveUp" give_up: Vec<Asset>,
        "cloudInit" cloud_init: CloudInit,
    }
}

record! {
    /// Where clients reach the API.
    #[cfg_attr(test, schemars(rename = "ClusterEndpoint"))]
    pub struct Endpoint {
        /// The name that clients dial.
        "domain" domain: Domain,
        /// The virtual address (VIP), or the address of a balancer outside the cluster.
        "address" address: IpAddr,
        /// The same in IPv6, beside an `address` in IPv4. One host holds both VIPs. The nodes use `address`.
        "address6" address6: Ipv6Addr,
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
    /// kube-proxy's mode, or `none` if it does not run. Default: `iptables`.
    pub enum KubeProxy {
        Iptables = "iptables",
        Ipvs = "ipvs",
        Nftables = "nftables",
        Disabled = "none",
    }
}

choice! {
    /// A file that fairlead is to leave to its caller.
    pub enum Unmanaged {
        /// `/etc/hosts`.
        HostsFile = "hosts-file",
        /// Where kubelet, or the agent of k3s or RKE2, is told its server.
        KubeletConfig = "kubelet-config",
    }
}

/// `cluster.balancer`, as it was written. Which fields it may have depends on its type, so `balancers` decodes it.
#[derive(Clone, Copy)]
pub struct BalancerFields<'a>(pub &'a Node<'a>);

impl<'a> Decode<'a> for BalancerFields<'a> {
    fn decode(node: &'a Node<'a>, _: Path, _: &mut Findings) -> Option<Self> {
        Some(Self(node))
    }

    fn normalize(node: &Node, _: Path) -> serde_json::Value {
        without_secrets(node)
    }
}

#[cfg(test)]
impl schemars::JsonSchema for BalancerFields<'_> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "BalancerFields".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::Schema::new_ref("#/$defs/Balancer".into())
    }
}
