//! The settings with their defaults, which are kops's.

use std::collections::BTreeSet;

use ipnet::IpNet;

use super::listing::Listed;
use super::settings::{CheckProtocol, DigitalOcean, ForwardingRule, Protocol};
use crate::model::Cluster;
use crate::ordering::Gather;
use crate::syntax::Node;
use crate::values::{Port, Scalar, Whole};

/// kops-controller's, through which kops's nodes bootstrap.
pub const KOPS_PORT: Port = Whole(3988);
const HTTP: Port = Whole(80);

/// The sizes that the oldest regions offer, by their number of nodes.
pub const NAMED_SIZES: [(u32, &str); 3] = [(1, "lb-small"), (3, "lb-medium"), (6, "lb-large")];

/// A forwarding rule with nothing left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Forward<'a> {
    pub entry_port: Port,
    pub entry_protocol: Protocol,
    pub target_port: Port,
    pub target_protocol: Protocol,
    pub passes_tls: bool,
    pub certificate: Option<&'a str>,
}

pub struct Probe<'a> {
    pub protocol: CheckProtocol,
    pub port: Port,
    pub path: Option<&'a str>,
    pub interval: u32,
    pub timeout: u32,
    pub fall: u32,
    pub rise: u32,
}

impl Protocol {
    pub fn can_pass_tls(self) -> bool {
        matches!(self, Self::Https | Self::Http2)
    }
}

impl<'a> Forward<'a> {
    fn new(protocol: Protocol, entry_port: Port, target_port: Port) -> Self {
        let passes_tls = protocol.can_pass_tls();
        Self {
            entry_port,
            entry_protocol: protocol,
            target_port,
            target_protocol: protocol,
            passes_tls,
            certificate: None,
        }
    }

    pub fn stated(rule: &'a ForwardingRule) -> Option<Self> {
        let (entry_protocol, entry_port) = (rule.entry_protocol?, rule.entry_port?);
        let certificate = rule.certificate_id.as_deref();
        Some(Self {
            entry_port,
            entry_protocol,
            target_port: rule.target_port.unwrap_or(entry_port),
            target_protocol: rule.target_protocol.unwrap_or(entry_protocol),
            passes_tls: rule.tls_passthrough.unwrap_or(entry_protocol.can_pass_tls() && certificate.is_none()),
            certificate,
        })
    }

    fn listed(rule: &'a Node) -> Option<Self> {
        Some(Self {
            entry_port: Port::parse(rule.get("entry_port").str()?)?,
            entry_protocol: Protocol::parse(rule.get("entry_protocol").str()?)?,
            target_port: Port::parse(rule.get("target_port").str()?)?,
            target_protocol: Protocol::parse(rule.get("target_protocol").str()?)?,
            passes_tls: rule.get("tls_passthrough").is_true(),
            certificate: rule.get("certificate_id").str(),
        })
    }

    /// One for each of a balancer's rules; none for a rule that cannot be read.
    pub fn all_of(balancer: Listed<'a>) -> impl Iterator<Item = Option<Self>> {
        balancer.0.get("forwarding_rules").items().iter().map(Self::listed)
    }

    pub fn is_udp(&self) -> bool {
        matches!(self.entry_protocol, Protocol::Udp | Protocol::Http3)
    }
}

impl DigitalOcean {
    pub fn forwards<'s, 'a: 's>(&'s self, cluster: &Cluster<'a>) -> Vec<Forward<'s>> {
        if let Some(rules) = &self.forwarding_rules {
            return rules.iter().filter_map(Forward::stated).collect();
        }
        let api = Forward::new(Protocol::Https, cluster.endpoint.port, cluster.api_port);
        // Adopting a balancer that kops made must not cut its nodes off.
        let listed = self.ours(cluster).into_iter().flat_map(Forward::all_of).flatten();
        let kops = listed.filter(|rule| rule.entry_port == KOPS_PORT && self.is_for_kops());
        let others = [Forward::new(Protocol::Http, HTTP, HTTP)].into_iter().chain(kops);
        [api].into_iter().chain(others.filter(|rule| rule.entry_port != api.entry_port)).collect()
    }

    pub fn probe(&self, cluster: &Cluster) -> Probe<'_> {
        let check = self.health_check.as_ref();
        Probe {
            protocol: check.and_then(|check| check.protocol).unwrap_or(CheckProtocol::Tcp),
            port: check.and_then(|check| check.port).unwrap_or(cluster.api_port),
            path: check.and_then(|check| check.path.as_deref()),
            interval: check.and_then(|check| check.interval).map_or(60, |seconds| seconds.0),
            timeout: check.and_then(|check| check.timeout).map_or(5, |seconds| seconds.0),
            fall: check.and_then(|check| check.fall).map_or(3, |count| count.0),
            rise: check.and_then(|check| check.rise).map_or(5, |count| count.0),
        }
    }

    /// The firewall's allow list, if the document manages it. An empty one lets everybody in.
    pub fn allow_list(&self) -> Option<BTreeSet<IpNet>> {
        let mut subnets: BTreeSet<_> = self.allowed_clients.as_ref()?.iter().map(|subnet| subnet.0).gather();
        if subnets.contains(&IpNet::default()) && subnets.iter().all(|subnet| subnet.prefix_len() == 0) {
            subnets.clear();
        }
        Some(subnets)
    }

    pub fn is_for_kops(&self) -> bool {
        self.droplet_tag.as_ref().is_some_and(|tag| tag.starts_with("KubernetesCluster-Master:"))
    }

    pub fn needs_named_size(&self) -> bool {
        matches!(self.region.as_deref(), Some("ams2" | "nyc2" | "sfo1"))
    }
}
