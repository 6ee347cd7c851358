use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use crate::document::{LocalProxySettings, MaybeSecret, record};
use crate::model::{Cluster, Host};
use crate::observe::kube_vip::{is_true, metrics_listener};
use crate::secrets::{self, passwords};
use crate::values::{AsNumber, Bounded, EnvName, Image, Port, Scalar, Secret, Version, choice};

record! {
    /// kube-vip on the control-plane hosts: static pods on kubeadm, a DaemonSet on k3s and RKE2.
    pub struct KubeVip {
        /// Replaces the pinned default image. Its tag decides which variables kube-vip is given.
        "image" image: Image,
        "mode" mode: Announcement,
        "bgp" bgp: Bgp,
        "lease" lease: Lease,
        /// The port of kube-vip's Prometheus exporter, on all addresses. Default: none.
        "metricsPort" metrics_port: Port,
        /// Give each node a proxy of its own, so that this balancer serves only people and joining hosts. Default: whether
        /// there are `localProxySettings`.
        "localProxy" local_proxy: bool,
        "localProxySettings" local_proxy_settings: LocalProxySettings,
        /// Further variables for kube-vip, which override fairlead's. An empty value takes one away.
        "env" env: BTreeMap<EnvName, MaybeSecret>,
    }
}

choice! {
    /// How the network learns where the VIP is. Default: `arp`.
    pub enum Announcement {
        /// By ARP or neighbour discovery, on one network segment.
        Arp = "arp",
        /// As a route, to the routers in `bgp.peers`.
        Bgp = "bgp",
    }
}

record! {
    /// The settings for `mode: bgp`.
    pub struct Bgp {
        /// The hosts' own AS number. Default: 65000.
        "as" number: AsNumber,
        /// The routers to announce the VIP to.
        "peers" peers: Vec<Peer>,
    }
}

record! {
    /// A router.
    pub struct Peer {
        /// Required.
        "address" address: IpAddr,
        /// Its AS number. Required.
        "as" number: AsNumber,
        /// The session's password. It cannot hold `:` or `,`.
        "password" password: Secret,
        /// Whether it is more than one hop away. Default: false.
        "multihop" multihop: bool,
    }
}

record! {
    /// The timing of the election, in seconds. If none is stated and the nodes have a proxy of their own, it is 5, 4 and 1.
    pub struct Lease {
        /// How long the others wait for a silent holder. Default: 15.
        "duration" duration: Bounded<1, 3600>,
        /// How long the holder tries to renew before it gives the VIP up. Default: 10.
        "renewDeadline" renew_deadline: Bounded<1, 3600>,
        /// The time between tries, which bounds how long a handover takes. Default: 1.
        "retryPeriod" retry_period: Bounded<1, 3600>,
    }
}

pub struct LeaseSeconds {
    pub duration: u32,
    pub renew_deadline: u32,
    pub retry_period: u32,
}

impl LeaseSeconds {
    /// The shortest that outlasts a pause of 3 seconds. It does not outlast the loss of etcd's leader, so it suits only a
    /// VIP that no node depends on.
    pub const SHORT: Self = Self { duration: 5, renew_deadline: 4, retry_period: 1 };

    /// Whether client-go starts an election with these.
    pub fn is_valid(&self) -> bool {
        self.duration > self.renew_deadline && u64::from(self.renew_deadline) * 10 > u64::from(self.retry_period) * 12
    }
}

impl KubeVip {
    pub fn mode(&self) -> Announcement {
        self.mode.unwrap_or(Announcement::Arp)
    }

    pub fn peers(&self) -> &[Peer] {
        self.bgp.as_ref().and_then(|bgp| bgp.peers.as_deref()).unwrap_or_default()
    }

    pub fn image(&self, cluster: &Cluster) -> String {
        let name = if self.masquerades() { "kube-vip/kube-vip-iptables:v1.2.3" } else { "kube-vip/kube-vip:v1.2.3" };
        self.image.as_ref().map_or_else(|| cluster.default_image("ghcr.io", name), Image::to_string)
    }

    /// Whether it forwards by masquerading. That needs an image with iptables, and the right to set kernel parameters.
    pub fn masquerades(&self) -> bool {
        self.variable("lb_fwdmethod") == Some("masquerade")
    }

    /// The version in the tag of the user's image.
    pub fn image_version(&self) -> Option<Version> {
        Version::parse(self.image.as_ref()?.tag()?)
    }

    /// An image of unknown version is taken to be a current one.
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        self.image_version().is_none_or(|version| version.is_at_least(major, minor))
    }

    pub fn reads_ipv6_peers(&self) -> bool {
        self.is_at_least(0, 6)
    }

    /// What `env` says of a variable.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().flatten().find(|(key, _)| &***key == name).map(|(_, value)| value.0.reveal())
    }

    pub fn enables(&self, name: &str) -> Option<bool> {
        self.variable(name).map(is_true)
    }

    pub fn lease(&self, cluster: &Cluster) -> LeaseSeconds {
        let stated = self.lease.clone().unwrap_or_default();
        let seconds = |variable, field: Option<Bounded<1, 3600>>| {
            self.variable(variable).and_then(Bounded::parse).or(field).map(|seconds| seconds.0)
        };
        let duration = seconds("vip_leaseduration", stated.duration);
        let renew_deadline = seconds("vip_renewdeadline", stated.renew_deadline);
        match (duration, renew_deadline, seconds("vip_retryperiod", stated.retry_period)) {
            (None, None, None) if cluster.has_proxy_beside => LeaseSeconds::SHORT,
            (.., retry_period) => LeaseSeconds {
                duration: duration.unwrap_or(15),
                renew_deadline: renew_deadline.unwrap_or(10),
                retry_period: retry_period.unwrap_or(1),
            },
        }
    }

    /// Whether it has the flag that turns its exporter off. Without that, the exporter is on.
    pub fn can_close_metrics(&self) -> bool {
        self.is_at_least(0, 5)
    }

    /// Its arguments. The variable `prometheus_server` wins over the flag, but cannot be empty.
    pub fn arguments(&self) -> Vec<&'static str> {
        ["manager"].into_iter().chain(self.can_close_metrics().then_some("--prometheusHTTPServer=")).collect()
    }

    /// With the field that sets it.
    pub fn metrics(&self) -> Option<(Port, &'static str)> {
        match self.variable("prometheus_server") {
            Some(address) => Some((metrics_listener(address)?.port, "cluster.balancer.env")),
            None => Some((self.metrics_port?, "cluster.balancer.metricsPort")),
        }
    }

    pub fn has_secrets(&self) -> bool {
        self.is_secret("bgp_peers") || self.env.iter().flatten().any(|(name, _)| self.is_secret(name))
    }

    /// Whether the value that kube-vip gets for a variable holds a password.
    pub fn is_secret(&self, name: &str) -> bool {
        match self.variable(name) {
            Some(value) => !value.is_empty() && (secrets::is_secret_key(name) || passwords::any_in(value)),
            None if name == "bgp_peers" && self.mode() == Announcement::Bgp => {
                self.peers().iter().any(|peer| peer.password.is_some())
            }
            None => false,
        }
    }
}

pub fn router_id(host: &Host) -> Option<Ipv4Addr> {
    let derived = |ip| match ip {
        IpAddr::V4(ip) => ip,
        IpAddr::V6(ip) => Ipv4Addr::from_bits(ip.to_bits() as u32),
    };
    host.stated.bgp_router_id.or(host.ip_in_family_of(Ipv4Addr::UNSPECIFIED.into()).or(host.ip()).map(derived))
}
