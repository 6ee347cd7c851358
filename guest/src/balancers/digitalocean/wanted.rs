//! What the balancer is to be: what is stated, else what it has, else the default.

use std::collections::BTreeSet;

use ipnet::IpNet;

use super::listing::Listed;
use super::settings::{CheckProtocol, DigitalOcean, ForwardingRule, Protocol, Seconds};
use crate::model::{API_PORT, Cluster, Ports};
use crate::order::IntoOrdered;
use crate::syntax::Node;
use crate::values::{Bounded, Port, Scalar};

/// kops-controller's, through which kops's nodes bootstrap.
pub const KOPS_PORT: Port = Bounded(3988);
pub const KOPS_TAG_PREFIX: &str = "KubernetesCluster-Master:";
const HTTP: Port = Bounded(80);
const HTTPS: Port = Bounded(443);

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

/// The ports that nodes dial to join, whatever the endpoint's is.
pub fn join_ports(cluster: &Cluster) -> impl Iterator<Item = Port> {
    cluster.distribution.supervisor.into_iter().flat_map(|supervisor| [supervisor.api_port, supervisor.port])
}

impl DigitalOcean {
    pub(super) fn wanted_ports(&self, ours: Option<Listed>, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        let rules: Vec<_> = match &self.forwarding_rules {
            Some(rules) => rules.iter().filter_map(Forward::stated).collect(),
            None => ours.into_iter().flat_map(Forward::all_of).flatten().collect(),
        };
        let rules =
            || rules.iter().filter(|rule| !rule.is_udp() && endpoint.is_none_or(|port| port == rule.entry_port));
        let usual = if self.is_for_kops() { HTTPS } else { API_PORT };
        // If the API's port is not stated, it is the first of these that a rule leads to: the usual ports, the port of
        // the balancer's health check, and the target of the rule for the stated endpoint.
        let probed = ours.and_then(|ours| ours.0.at("health_check.port").parsed::<Port>());
        let candidates = [Some(usual), Some(HTTPS), probed, endpoint.and(rules().next().map(|rule| rule.target_port))];
        let is_reached = |port: &Port| rules().any(|rule| rule.target_port == *port);
        let api = api.or_else(|| candidates.into_iter().flatten().find(is_reached)).unwrap_or(usual);
        let entries = rules().filter(|rule| rule.target_port == api).map(|rule| rule.entry_port);
        Ports { api, endpoint: endpoint.or(entries.min_by_key(|port| *port != HTTPS)).unwrap_or(HTTPS) }
    }

    pub fn forwards<'s, 'a: 's>(&'s self, cluster: &Cluster<'a>) -> Vec<Forward<'s>> {
        if let Some(rules) = &self.forwarding_rules {
            return rules.iter().filter_map(Forward::stated).collect();
        }
        let listed = self.ours(cluster).into_iter().flat_map(Forward::all_of).flatten();
        listed.chain(self.missing_forwards(cluster)).collect()
    }

    /// With no rules stated, those that the cluster needs and whose ports the balancer does not use.
    pub fn missing_forwards(&self, cluster: &Cluster) -> Vec<Forward<'static>> {
        let ours = self.ours(cluster);
        let mut needed = vec![Forward::new(Protocol::Https, cluster.endpoint.port, cluster.api_port)];
        if self.is_for_kops() {
            needed.extend(ours.is_none().then(|| Forward::new(Protocol::Http, HTTP, HTTP)));
            needed.push(Forward::new(Protocol::Https, KOPS_PORT, KOPS_PORT));
        }
        needed.extend(join_ports(cluster).map(|port| Forward::new(Protocol::Tcp, port, port)));
        let listed = ours.into_iter().flat_map(|ours| ours.0.get("forwarding_rules").items());
        let mut taken: BTreeSet<Port> = listed.filter_map(|rule| rule.get("entry_port").parsed::<Port>()).into_set();
        needed.retain(|rule| taken.insert(rule.entry_port));
        needed
    }

    pub fn probe<'s, 'a: 's>(&'s self, cluster: &Cluster<'a>) -> Probe<'s> {
        let check = self.health_check.as_ref();
        let live = self.ours(cluster).map(|ours| ours.0.get("health_check"));
        let number = |key| live.and_then(|live| live.get(key).str()?.parse().ok()).filter(|number| *number > 0);
        let seconds =
            |stated: Option<Seconds>, key, default| stated.map(|time| time.0).or(number(key)).unwrap_or(default);
        let count = |stated: Option<Bounded<2, 10>>, key| stated.map(|count| count.0).or(number(key)).unwrap_or(2);
        let protocol = check.and_then(|check| check.protocol).or(live.and_then(|live| live.get("protocol").parsed()));
        let protocol = protocol.unwrap_or(CheckProtocol::Tcp);
        let live_path = live.and_then(|live| live.get("path").str()).filter(|_| protocol != CheckProtocol::Tcp);
        Probe {
            protocol,
            port: check.and_then(|check| check.port).or(number("port").map(Bounded)).unwrap_or(cluster.api_port),
            path: check.and_then(|check| check.path.as_deref()).or(live_path),
            interval: seconds(check.and_then(|check| check.interval), "check_interval_seconds", 5),
            timeout: seconds(check.and_then(|check| check.timeout), "response_timeout_seconds", 3),
            fall: count(check.and_then(|check| check.fall), "unhealthy_threshold"),
            rise: count(check.and_then(|check| check.rise), "healthy_threshold"),
        }
    }

    /// The firewall's allow list, if the document manages it. An empty one lets everybody in.
    pub fn allow_list(&self) -> Option<BTreeSet<IpNet>> {
        let mut subnets = self.allowed_clients.as_ref()?.iter().map(|subnet| subnet.0).into_set();
        if subnets.contains(&IpNet::default()) && subnets.iter().all(|subnet| subnet.prefix_len() == 0) {
            subnets.clear();
        }
        Some(subnets)
    }

    pub fn is_for_kops(&self) -> bool {
        self.droplet_tag.as_ref().is_some_and(|tag| tag.starts_with(KOPS_TAG_PREFIX))
    }

    pub fn needs_named_size(&self) -> bool {
        matches!(self.region.as_deref(), Some("ams2" | "nyc2" | "sfo1"))
    }
}
