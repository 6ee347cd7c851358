//! The balancers: each one's settings, and what it renders from a cluster that has passed the rules.

pub mod certificates;
pub mod digitalocean;
mod external;
pub mod hosted;
mod job;
pub mod keepalived;
pub mod kube_vip;
pub mod proxy;
mod settings;

pub use external::Unstated;
pub use job::{Job, Rendering, group_hosts, render};
pub use proxy::KUBEKEY_CONFIG_DIR;

use std::net::IpAddr;

use crate::document::Document;
use crate::model::{Cluster, Host, State, names_of};
use crate::plan::teardown::{Extent, Trace};
use crate::plan::{Action, Phase, Step};
use crate::values::{HostSet, Port, Whole, choice};

settings::balancers! {
    Haproxy(proxy::Haproxy) = "haproxy",
    Nginx(proxy::Nginx) = "nginx",
    KubeVip(kube_vip::KubeVip) = "kube-vip",
    Keepalived(keepalived::Keepalived) = "keepalived",
    Hosted(hosted::Hosted) = "hosted",
    DigitalOcean(digitalocean::DigitalOcean) = "digitalocean",
    External(external::External) = "external",
}

choice! {
    /// What clients connect to.
    pub enum Entry {
        /// A proxy on their own loopback.
        LocalProxy = "local-proxy",
        /// An address that moves between hosts of the cluster.
        Vip = "vip",
        /// A port on a management cluster's nodes.
        NodePort = "node-port",
        /// A cloud's balancer that fairlead manages.
        Provider = "provider",
        /// Somebody else's balancer.
        External = "external",
    }
}

impl Entry {
    /// Whether fairlead puts the balancer on the cluster's hosts, and points the nodes at it.
    pub fn is_on_hosts(self) -> bool {
        matches!(self, Self::LocalProxy | Self::Vip)
    }
}

/// What a balancer needs to know of a host's address.
#[derive(Clone, Copy, PartialEq)]
pub enum Addressing {
    Nothing,
    Static,
    /// Static, and found in the host's network data.
    FromNetworkData,
}

/// Where API servers listen unless they are told otherwise.
const API_PORT: Port = Whole(6443);

pub struct Ports {
    pub api: Port,
    pub endpoint: Port,
}

/// A port that a balancer opens on a host.
pub struct Listener {
    pub what: &'static str,
    pub port: Port,
    /// The field that sets it.
    pub path: &'static str,
}

/// Why a failed server keeps getting traffic for too long.
pub struct Slowness {
    pub path: &'static str,
    pub message: String,
    pub hint: String,
}

/// One type of balancer. All but `install` must also cope with a cluster that breaks the rules.
pub trait Balancer {
    fn entry(&self) -> Entry;

    /// The stated ports of the API servers and of the endpoint, with this balancer's defaults.
    fn ports(&self, _: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        let api = api.unwrap_or(API_PORT);
        Ports { api, endpoint: endpoint.unwrap_or(api) }
    }

    fn addressing(&self, _: &Cluster, host: &Host) -> Addressing {
        if host.is_control_plane() { Addressing::Static } else { Addressing::Nothing }
    }

    /// Whether hosts with this one's roles run the balancer.
    fn belongs_on(&self, _: &Cluster, _: &Host) -> bool {
        false
    }

    fn stays_while(&self, state: State) -> bool {
        state != State::Absent
    }

    /// The ports that it opens on a host where it runs. They may depend only on the host's roles.
    fn listeners(&self, _: &Cluster, _: &Host) -> Vec<Listener> {
        Vec::new()
    }

    /// The haproxy or nginx in it, if it has one.
    fn tuning(&self, _: &Cluster) -> Option<proxy::Tuning<'_>> {
        None
    }

    fn slowness(&self, cluster: &Cluster) -> Option<Slowness> {
        self.tuning(cluster)?.slowness()
    }

    /// The endpoint's address, if the user states it or a provider has assigned it.
    fn address(&self, cluster: &Cluster) -> Option<IpAddr> {
        cluster.endpoint.address
    }

    /// The name or address in clients' URLs.
    fn dialled_host(&self, cluster: &Cluster) -> Option<String> {
        cluster.endpoint.domain.map(ToString::to_string).or_else(|| Some(self.address(cluster)?.to_string()))
    }

    /// Adds the artifacts and steps that put it in place.
    fn install(&self, job: &mut Job);

    /// What it may have put on `hosts` and, if it goes everywhere, off the hosts.
    fn footprint(&self, cluster: &Cluster, hosts: &HostSet, extent: Extent) -> Vec<Trace>;
}

/// The steps that stop a host which lacks the VIP's interface.
fn interfaces_exist(cluster: &Cluster) -> Vec<Step> {
    let check = |(suffix, hosts, device): (String, HostSet, Option<&str>)| {
        let (id, action) = (format!("check-interface{suffix}"), Action::CheckInterface { interface: device?.into() });
        Some(Step::new(id, Phase::Joined, &hosts, action, "Without it, this host could never hold the VIP."))
    };
    group_hosts(cluster.placement(), Host::device).into_iter().filter_map(check).collect()
}

/// The step that keeps the VIP's holders from claiming an address that another machine has. For a floating one, the
/// provider's network itself may answer.
fn vip_is_free(cluster: &Cluster, vip: IpAddr, claimed_file: &str) -> Option<Step> {
    // A host that is leaving may hold it until its own turn comes.
    let holders = cluster.hosts.iter().filter(|host| cluster.balancer.belongs_on(cluster, host));
    let holders = holders.filter_map(|host| host.ip_in_family_of(vip));
    let action =
        Action::CheckAddressFree { address: vip, holders: holders.collect(), claimed_file: claimed_file.into() };
    let why = "Claiming another machine's address would cut both off.";
    let step = Step::new("check-vip-is-free", Phase::Joined, &names_of(cluster.placement()), action, why);
    (!cluster.endpoint.is_floating).then_some(step)
}
