//! The cluster with its defaults filled in and its addresses found: what rules judge and balancers render.

mod balancer;
mod host;
mod listener;
mod local;
pub mod network;
mod tuning;

use std::any::Any;
use std::cell::OnceCell;
use std::net::{IpAddr, Ipv4Addr};

pub use crate::document::{Distribution, KubeProxy, Proxy, Role, State, Unmanaged};
pub use balancer::{API_PORT, Addressing, Balancer, Defect, Entry, Failover, OpenPort, Ports, Unstated, VipProtocol};
pub use host::{Assignment, Host};
pub use local::{HEALTH_PORT, Local};
pub use tuning::{OLDEST_HAPROXY, Probes, Tuning};

use crate::document::{self, Document};
use crate::syntax::Sources;
use crate::values::{Domain, HostSet, Port, Version, socket, url};

pub struct Cluster<'a> {
    pub document: &'a Document<'a>,
    pub sources: &'a Sources<'a>,
    /// The `cluster` part of the document, for fields that have no default.
    pub stated: &'a document::Cluster<'a>,
    pub name: &'a str,
    pub distribution: Distribution,
    pub endpoint: Endpoint<'a>,
    pub api_port: Port,
    pub kube_proxy: KubeProxy,
    pub balancer: &'a dyn Balancer,
    /// Absent if the document states no valid one.
    pub balancer_type: Option<&'static str>,
    /// Sorted by name.
    pub hosts: Vec<Host<'a>>,
    /// Whether a host has the `balancer` role.
    pub has_balancer_hosts: bool,
    /// Whether a control-plane host has a plain address, and none shows that it is a BareMetalHost.
    pub has_plain_servers: bool,
    /// Whether the nodes get a proxy of their own beside the balancer. The agents of k3s and RKE2 bring theirs.
    pub has_proxy_beside: bool,
    /// The control-plane hosts that are in the cluster, by `joined` or by `observed.nodes`.
    pub registered_servers: HostSet,
    /// Most steps are for all nodes, and share this list.
    pub node_names: OnceCell<HostSet>,
    pub subsets: Subsets,
}

/// Indexes into `hosts`. Many rules ask for these, and each would otherwise go through all the workers again.
#[derive(Default)]
pub struct Subsets {
    control_planes: OnceCell<Vec<usize>>,
    placement: OnceCell<Vec<usize>>,
    addressed: OnceCell<Vec<usize>>,
}

/// A balancer's type, and the balancer with its settings.
pub type StatedBalancer<'a> = (&'static str, &'a dyn Balancer);

pub struct Endpoint<'a> {
    pub domain: Option<&'a Domain>,
    pub address: Option<IpAddr>,
    /// A second one, in IPv6.
    pub address6: Option<IpAddr>,
    /// The field that sets the first.
    pub address_path: &'static str,
    pub port: Port,
    /// Whether the network brings the address to whichever host holds it.
    pub is_floating: bool,
}

impl Endpoint<'_> {
    /// Each with the field that sets it.
    pub fn addresses(&self) -> impl Iterator<Item = (IpAddr, &'static str)> + Clone + use<> {
        let both = [(self.address, self.address_path), (self.address6, "cluster.endpoint.address6")];
        both.into_iter().filter_map(|(address, path)| Some((address?, path)))
    }
}

impl<'a> Cluster<'a> {
    /// The balancer's own settings, if it is a `T`.
    pub fn settings<T: Balancer>(&self) -> Option<&'a T> {
        (self.balancer as &dyn Any).downcast_ref()
    }

    pub fn version(&self) -> Option<&'a Version> {
        self.stated.kubernetes_version.as_ref()
    }

    pub fn static_pod_dir(&self) -> &'a str {
        self.stated.static_pod_dir.as_deref().map_or(self.distribution.static_pod_dir, |dir| dir.trim_end_matches('/'))
    }

    pub fn leaves_alone(&self, file: Unmanaged) -> bool {
        self.stated.unmanaged.iter().flatten().any(|stated| *stated == file)
    }

    pub fn is_kubeadm(&self) -> bool {
        self.distribution.agent.is_none()
    }

    pub fn answers_anonymously(&self) -> bool {
        let by_default = self.distribution.answers_anonymously && !self.balancer.implies_no_anonymous_auth();
        self.stated.anonymous_auth.unwrap_or(by_default)
    }

    pub fn host(&self, name: &str) -> Option<&Host<'a>> {
        self.hosts.binary_search_by(|host| str::cmp(host.name, name)).ok().map(|at| &self.hosts[at])
    }

    /// The hosts that are not `absent`.
    pub fn present(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.hosts.iter().filter(|host| host.state != State::Absent)
    }

    pub fn control_planes(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.subset(&self.subsets.control_planes, |_, host| host.state != State::Absent && host.is_control_plane())
    }

    /// The hosts whose address the balancer needs.
    pub fn addressed(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.subset(&self.subsets.addressed, |cluster, host| {
            host.state != State::Absent && cluster.addressing(host) != Addressing::Nothing
        })
    }

    fn subset<'s>(
        &'s self,
        known: &'s OnceCell<Vec<usize>>,
        is_in: fn(&Cluster, &Host) -> bool,
    ) -> impl Iterator<Item = &'s Host<'a>> + Clone {
        let indexes = known.get_or_init(|| (0..self.hosts.len()).filter(|&at| is_in(self, &self.hosts[at])).collect());
        indexes.iter().map(|&at| &self.hosts[at])
    }

    pub fn active_control_planes(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.control_planes().filter(|host| host.state == State::Active)
    }

    /// The hosts that get user data. One without roles is outside the cluster.
    pub fn members(&self) -> impl Iterator<Item = &Host<'a>> {
        self.present().filter(|host| host.roles.iter().next().is_some())
    }

    /// The hosts that run a kubelet.
    pub fn nodes(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.present().filter(|host| host.is_node())
    }

    pub fn node_names(&self) -> &HostSet {
        self.node_names.get_or_init(|| names_of(self.nodes()))
    }

    /// The hosts that should run the balancer now.
    pub fn placement(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        self.subset(&self.subsets.placement, |cluster, host| cluster.runs_balancer(host))
    }

    pub fn runs_balancer(&self, host: &Host) -> bool {
        self.balancer.belongs_on(self, host) && self.balancer.stays_while(host.state)
    }

    /// Whether fairlead puts anything on the hosts, and points the nodes at it.
    pub fn is_on_hosts(&self) -> bool {
        self.balancer.entry().is_on_hosts() || self.has_proxy_beside
    }

    /// The proxy that nodes have on their loopback.
    pub fn local_proxy(&self) -> Option<Local<'a>> {
        self.balancer.local_proxy().filter(|_| self.has_proxy_beside || self.balancer.entry() == Entry::LocalProxy)
    }

    /// Beside a balancer it is the API servers' port, so that a server needs no proxy, and no port of an ingress is taken.
    pub fn local_port(&self) -> Port {
        if self.has_proxy_beside { self.api_port } else { self.endpoint.port }
    }

    /// All nodes dial one loopback port. A control-plane host needs a proxy too, unless its API server listens there.
    pub fn needs_loopback(&self, host: &Host) -> bool {
        let serves_itself = self.local_port() == self.api_port && host.bind_address().is_none();
        host.is_pure_worker() || (host.is_control_plane() && !serves_itself)
    }

    /// Whether hosts with this one's roles get the pod of `localProxy`. Where the balancer has a proxy, that one serves.
    pub fn gets_proxy_beside(&self, host: &Host) -> bool {
        let has_proxy = || self.balancer.belongs_on(self, host) && self.balancer.tuning(self).is_some();
        self.has_proxy_beside && self.needs_loopback(host) && !has_proxy()
    }

    /// The hosts that should run the pod of a proxy on loopback now.
    pub fn local_placement(&self) -> impl Iterator<Item = &Host<'a>> + Clone {
        let is_balancer = self.balancer.entry() == Entry::LocalProxy;
        self.present()
            .filter(move |host| if is_balancer { self.needs_loopback(host) } else { self.gets_proxy_beside(host) })
    }

    /// The balancer's own proxy, and the one beside it.
    pub fn proxies(&self) -> impl Iterator<Item = Tuning<'a>> + use<'a> {
        let beside = self.local_proxy().filter(|_| self.has_proxy_beside).map(|local| local.tuning);
        self.balancer.tuning(self).into_iter().chain(beside)
    }

    /// What must be known of a host's address, for all that dials it.
    pub fn addressing(&self, host: &Host) -> Addressing {
        let is_listed = || self.balancer.listeners().iter().any(|listener| listener.leads_to(host));
        match self.balancer.addressing(self, host) {
            Addressing::Nothing if (self.has_proxy_beside && host.is_control_plane()) || is_listed() => {
                Addressing::Static
            }
            addressing => addressing,
        }
    }

    /// The ports that fairlead opens on a host. They may depend only on its roles, and on how its API server is bound.
    pub fn open_ports(&self, host: &Host) -> Vec<OpenPort> {
        let mut ports = if self.runs_balancer(host) { self.balancer.open_ports(self, host) } else { Vec::new() };
        let is_beside = host.state != State::Absent && self.gets_proxy_beside(host);
        ports.extend(self.local_proxy().filter(|_| is_beside).iter().flat_map(|local| local.open_ports(self)));
        ports
    }

    pub fn init_host(&self) -> Option<&Host<'a>> {
        self.host(self.stated.init_host.as_ref()?)
    }

    /// The control-plane host that others join through.
    pub fn first_server(&self) -> Option<&Host<'a>> {
        let registered = || self.active_control_planes().find(|host| self.registered_servers.has(host.name));
        let first = || self.active_control_planes().min_by_key(|host| host.stated.joined == Some(false));
        self.init_host().or_else(registered).or_else(first)
    }

    /// The address that hosts of this cluster take turns to hold.
    pub fn vip(&self) -> Option<IpAddr> {
        self.endpoint.address.filter(|_| self.balancer.entry() == Entry::Vip)
    }

    /// That one and, in a dual-stack cluster, the second. Each comes with the field that sets it.
    pub fn vips(&self) -> impl Iterator<Item = (IpAddr, &'static str)> + Clone + use<> {
        let is_vip = self.balancer.entry() == Entry::Vip;
        self.endpoint.addresses().filter(move |_| is_vip)
    }

    /// Workers do not count, so that adding one changes no other host's files.
    pub fn has_ipv6(&self) -> bool {
        let addresses = self.control_planes().flat_map(Host::addresses).map(|address| address.ip);
        addresses.chain(self.endpoint.addresses().map(|(ip, _)| ip)).any(|ip| ip.is_ipv6())
    }

    /// The name or address that clients put in their URL.
    pub fn dialled_host(&self) -> Option<String> {
        self.balancer.dialled_host(self)
    }

    pub fn url(&self) -> Option<String> {
        self.dialled_host().map(|host| url(host, self.endpoint.port))
    }

    /// kubeadm's `controlPlaneEndpoint`. A node has no local proxy until it has joined,
    /// so without a domain it must join through one server.
    pub fn control_plane_endpoint(&self) -> Option<String> {
        match self.endpoint.domain {
            Some(domain) => Some(socket(domain, self.endpoint.port)),
            None if self.balancer.entry() == Entry::LocalProxy => {
                Some(socket(self.first_server()?.ip()?, self.api_port))
            }
            None => Some(socket(self.dialled_host()?, self.endpoint.port)),
        }
    }

    /// The names that clients dial, which the API servers' certificates must therefore carry.
    pub fn required_cert_names(&self) -> Vec<String> {
        let loopback = self.has_proxy_beside.then_some(Ipv4Addr::LOCALHOST.into());
        let addresses = [self.balancer.address(self), self.endpoint.address6, loopback].into_iter().flatten();
        let addresses = addresses.map(|address| address.to_string());
        let mut names: Vec<_> = self.endpoint.domain.map(Domain::to_string).into_iter().chain(addresses).collect();
        names.dedup();
        let dialled = self.dialled_host().filter(|dialled| !names.contains(dialled));
        names.extend(dialled);
        names
    }

    /// Those, and the user's own.
    pub fn cert_names(&self) -> Vec<String> {
        let (required, mut seen) = (self.required_cert_names(), std::collections::HashSet::new());
        let stated = self.stated.cert_sans.iter().flatten().map(ToString::to_string);
        required.into_iter().chain(stated).filter(|name| seen.insert(name.clone())).collect()
    }

    /// `registry/repository:tag` for a default image, from the user's registry if there is one.
    pub fn default_image(&self, registry: &str, name: &str) -> String {
        format!("{}/{name}", self.stated.image_registry.as_deref().unwrap_or(registry).trim_end_matches('/'))
    }
}

pub fn names_of<'h, 'a: 'h>(hosts: impl IntoIterator<Item = &'h Host<'a>>) -> HostSet {
    hosts.into_iter().map(|host| host.name.clone()).collect()
}
