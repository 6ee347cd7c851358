//! What a balancer amounts to, as plain data. A document, a saved response and the hosts' files all become this.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::LazyLock;

use serde::Serialize;

use super::{Members, ObjectRef, Purpose, Survey, Target};
use crate::values::{HostName, HostSet, Port, choice};

/// Declares a part of [`Installed`].
macro_rules! plain_data {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        $item
    )+};
}

/// A balancer as it is installed: what it owns, what listens where, who may hold its address, and what clients dial.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    pub cluster: Members,
    /// Each host is in one group at most. One that has nothing of the balancer is in none.
    pub hosts: Vec<HostGroup>,
    /// Hosts whose files were not seen, and which may have anything.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub unknown_hosts: HostSet,
    /// Hosts whose files were read. Those do not show whether a service runs.
    #[serde(skip)]
    pub observed_hosts: HostSet,
    /// Set if a survey showed this state.
    #[serde(skip)]
    pub survey: Option<Survey>,
    /// The objects that it owns in a cluster or at a provider.
    pub objects: Vec<OwnedObject>,
    /// Its ports that are not on the hosts: a management cluster's node ports, or a provider's.
    pub listeners: Vec<Listener>,
    /// What a client dials, unless a group of hosts says otherwise. A client that is in neither place is unknown, or
    /// does not exist.
    pub clients: Vec<Dial>,
    /// Set if the request named a host, so that the other hosts are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_host: Option<String>,
}

/// Hosts that have the same.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HostGroup {
    pub hosts: HostSet,
    #[serde(flatten)]
    pub setup: Setup,
}

impl Installed {
    pub fn on(&self, host: &HostName) -> Option<&Setup> {
        self.hosts.iter().find(|group| group.hosts.has(host)).map(|group| &group.setup)
    }

    /// An empty one for a host that has nothing.
    pub fn setup_of(&self, host: &HostName) -> &Setup {
        static NOTHING: LazyLock<Setup> = LazyLock::new(Setup::default);
        self.on(host).unwrap_or(&NOTHING)
    }

    pub fn keep_only(&mut self, host: &str) {
        self.hosts.retain_mut(|group| group.hosts.narrow_to(host));
        self.cluster.nodes.narrow_to(host);
        self.cluster.other_hosts.narrow_to(host);
        self.only_host = Some(host.into());
    }

    pub fn leave_out(&mut self, hosts: &HostSet) {
        self.hosts.iter_mut().for_each(|group| group.hosts = group.hosts.without(hosts));
        self.hosts.retain(|group| !group.hosts.is_empty());
        let cluster = &mut self.cluster;
        (cluster.nodes, cluster.other_hosts) = (cluster.nodes.without(hosts), cluster.other_hosts.without(hosts));
        cluster.servers.retain(|server| !hosts.has(&server.host));
        self.unknown_hosts = self.unknown_hosts.without(hosts);
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> + Clone {
        self.hosts.iter().flat_map(|group| &group.setup.programs)
    }

    pub fn dial(&self, client: Client) -> Option<&Dial> {
        self.clients.iter().find(|dial| dial.client == client)
    }

    /// Whether some host's labels are on this object. A host may change its name and keep its object.
    pub fn labels_object(&self, object: &ObjectRef) -> bool {
        self.hosts.iter().any(|group| {
            let is_of_host = || group.hosts.binary_search_by(|host| str::cmp(host, &object.name)).is_ok();
            group.setup.labels.iter().any(|set| {
                object.namespace.as_ref() == Some(&set.namespace)
                    && set.name.as_ref().map_or_else(is_of_host, |name| *name == object.name)
            })
        })
    }
}

plain_data! {
    /// What one host has.
    #[derive(Default)]
    pub struct Setup {
        pub files: Vec<OwnedFile>,
        /// A host that is half changed may have two that do the same job.
        pub programs: Vec<Program>,
        /// The entries of `/etc/hosts` for the names that clients dial.
        pub names: Vec<HostsEntry>,
        pub clients: Vec<Dial>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub labels: Vec<HostLabels>,
    }

    /// A file that belongs to the balancer.
    pub struct OwnedFile {
        pub path: String,
        pub purpose: Purpose,
        /// Empty if the file may be there, in any version.
        pub sha256: String,
    }

    /// A program that runs on a host.
    pub struct Program {
        /// `haproxy`, `nginx`, `keepalived` or `kube-vip`.
        pub name: String,
        #[serde(flatten)]
        pub runner: Runner,
        pub listeners: Vec<Listener>,
        pub claims: Vec<Claim>,
        /// Whether it also holds addresses for the cluster's Services.
        #[serde(default, rename = "servesServices", skip_serializing_if = "std::ops::Not::not")]
        pub serves_services: bool,
        /// Whether some of its config could not be read, so that it may do more than is listed here.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub partial: bool,
        /// Whether a copy of its pod can share its ports, as those of fairlead's proxies can.
        #[serde(skip)]
        pub shares_ports: bool,
        /// Whether it only may be there. Nothing relies on it, but it is removed like any other.
        #[serde(skip)]
        pub is_doubtful: bool,
    }

    /// What keeps a program running.
    #[serde(tag = "runner", rename_all = "kebab-case", rename_all_fields = "camelCase")]
    pub enum Runner {
        StaticPod { manifest: String, container: String, image: String },
        /// A systemd service.
        Service { service: String },
        /// A DaemonSet of the cluster itself.
        DaemonSet { daemon_set: String, image: String },
    }

    /// A TCP port, or a range of them, and the servers behind it.
    #[serde(rename_all = "camelCase")]
    pub struct Listener {
        pub port: Port,
        /// The end of the range, if it is one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub last_port: Option<Port>,
        /// The addresses that it is bound to. None for a port that is not on a host.
        pub addresses: Vec<String>,
        /// None for a port that the program answers itself, such as a health endpoint.
        pub servers: Vec<Server>,
        #[serde(skip)]
        pub place: Place,
    }

    /// Where a listener sends connections.
    pub struct Server {
        /// An IP address or a name.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub address: Option<String>,
        /// The tag by which a provider chooses machines, in place of an address.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tag: Option<String>,
        /// Absent if it is the port that the client dialled.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub port: Option<Port>,
        /// Whether it gets no new connections.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub draining: bool,
        #[serde(skip)]
        pub place: Place,
    }

    /// A movable address that a host may hold.
    pub struct Claim {
        pub address: IpAddr,
        /// Absent if the program chooses.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub interface: Option<String>,
        /// Whether its holder announces it by BGP, and not on its own network segment.
        pub routed: bool,
        #[serde(flatten)]
        pub election: Election,
        #[serde(skip)]
        pub place: Place,
    }

    /// What decides who holds an address. Two hosts under different elections both hold it.
    #[serde(tag = "election", rename_all = "kebab-case", rename_all_fields = "camelCase")]
    pub enum Election {
        Vrrp {
            router_id: u32,
            /// Hosts hear each other only in one version, and one address family.
            version: u32,
            ipv6: bool,
            /// The addresses that it sends to. None if it uses multicast.
            peers: Vec<IpAddr>,
            /// The address that it sends from, if its config states one.
            #[serde(skip_serializing_if = "Option::is_none")]
            source: Option<IpAddr>,
            /// A digest of the password. It stays out of the response, since eight characters are quickly guessed.
            #[serde(skip)]
            password: Option<String>,
        },
        /// A Lease object of the cluster.
        Lease { namespace: String, lease: String },
        /// Every host that claims the address holds it.
        None,
    }

    /// A line of `/etc/hosts`.
    pub struct HostsEntry {
        pub name: String,
        pub address: IpAddr,
    }

    /// Where a client looks for the API.
    #[cfg_attr(test, schemars(rename = "ClientDial"))]
    pub struct Dial {
        pub client: Client,
        pub url: String,
        /// The address that the URL's name is mapped to for this client alone.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub address: Option<IpAddr>,
        /// Whether nothing showed it, so that the client may also dial something else.
        #[serde(skip)]
        pub is_assumed: bool,
    }

    /// Labels on the management cluster's object that stands for a host.
    #[serde(rename_all = "camelCase")]
    pub struct HostLabels {
        pub api_version: String,
        pub kind: String,
        pub namespace: String,
        /// Absent if it is the host's own.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<String>,
        pub labels: BTreeMap<String, String>,
    }

    /// An object that belongs to the balancer.
    pub struct OwnedObject {
        pub target: Target,
        #[serde(flatten)]
        pub object: ObjectRef,
        /// The digest of the artifact that is applied to make it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sha256: Option<String>,
        /// Its own URL at a provider, once a listing has shown it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        /// The provider's listing that would show it, while none has.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub listing: Option<String>,
    }
}

choice! {
    /// Who needs the API.
    pub enum Client {
        /// kubelet, or the agent that runs it.
        Kubelet = "kubelet",
        KubeProxy = "kube-proxy",
        /// Calico or Cilium, if it was pointed at the balancer.
        NetworkPlugin = "network-plugin",
        /// kubeadm's `admin.conf`.
        Admin = "admin",
        /// The ConfigMap that tells a joining host where the API is.
        ClusterInfo = "cluster-info",
        /// A host that is about to join.
        Joining = "joining",
        /// People and programs outside the cluster.
        Outside = "outside",
    }
}

/// Where something was written, if it was read from a file. It has no say in whether two things are equal.
#[derive(Clone, Debug, Default)]
pub struct Place(pub Option<FilePlace>);

#[derive(Clone, Debug)]
pub struct FilePlace {
    pub path: String,
    /// In bytes.
    pub offset: usize,
}

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Place {}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Place {
    fn cmp(&self, _: &Self) -> std::cmp::Ordering {
        std::cmp::Ordering::Equal
    }
}

impl Place {
    pub fn new(path: &str, offset: usize) -> Self {
        Self(Some(FilePlace { path: path.into(), offset }))
    }
}

impl Program {
    pub fn new(name: &str, runner: Runner) -> Self {
        let (listeners, claims) = (Vec::new(), Vec::new());
        Self {
            name: name.into(),
            runner,
            listeners,
            claims,
            serves_services: false,
            partial: false,
            shares_ports: false,
            is_doubtful: false,
        }
    }

    /// Whether the other is a version of this one: the same manifest, service or DaemonSet runs both.
    pub fn has_runner_of(&self, other: &Self) -> bool {
        match (&self.runner, &other.runner) {
            (Runner::StaticPod { manifest: own, .. }, Runner::StaticPod { manifest: other, .. })
            | (Runner::Service { service: own }, Runner::Service { service: other }) => own == other,
            (Runner::DaemonSet { .. }, Runner::DaemonSet { .. }) => true,
            _ => false,
        }
    }

    pub fn is_daemon_set(&self) -> bool {
        matches!(self.runner, Runner::DaemonSet { .. })
    }

    pub fn manifest(&self) -> Option<&str> {
        if let Runner::StaticPod { manifest, .. } = &self.runner { Some(manifest) } else { None }
    }

    /// The name of its container, unless it is a service.
    pub fn container(&self) -> Option<&str> {
        match &self.runner {
            Runner::StaticPod { container, .. } => Some(container),
            Runner::DaemonSet { .. } => Some(&self.name),
            Runner::Service { .. } => None,
        }
    }

    pub fn is_service(&self, name: &str) -> bool {
        matches!(&self.runner, Runner::Service { service } if service == name)
    }

    pub fn claim_on(&self, address: IpAddr) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.address == address)
    }

    /// One that systemd runs under its own name.
    pub fn service(name: &str) -> Self {
        Self::new(name, Runner::Service { service: name.into() })
    }
}

impl Listener {
    pub fn new(port: Port, addresses: Vec<String>, servers: Vec<Server>) -> Self {
        Self { port, last_port: None, addresses, servers, place: Place::default() }
    }

    pub fn covers(&self, port: Port) -> bool {
        (self.port..=self.last_port.unwrap_or(self.port)).contains(&port)
    }

    /// Whether only its own host can connect.
    pub fn is_local(&self) -> bool {
        let is_loopback = |address: &String| address.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        !self.addresses.is_empty() && self.addresses.iter().all(is_loopback)
    }

    /// Whether it sends connections to the port of this cluster's API servers.
    pub fn serves_api(&self, cluster: &Members) -> bool {
        self.servers.iter().any(|server| server.tag.is_some() || cluster.is_api_port(server.port.unwrap_or(self.port)))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other.port) || other.covers(self.port)
    }
}

impl Server {
    pub fn new(address: impl ToString, port: Option<Port>, draining: bool) -> Self {
        Self { address: Some(address.to_string()), tag: None, port, draining, place: Place::default() }
    }

    pub fn tagged(tag: &str, port: Port) -> Self {
        Self { address: None, tag: Some(tag.into()), port: Some(port), draining: false, place: Place::default() }
    }
}

impl Dial {
    pub fn new(client: Client, url: impl Into<String>) -> Self {
        Self { client, url: url.into(), address: None, is_assumed: false }
    }

    pub fn assumed(client: Client, url: impl Into<String>) -> Self {
        Self { is_assumed: true, ..Self::new(client, url) }
    }
}

impl Setup {
    pub fn file(&self, path: &str) -> Option<&OwnedFile> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn dial(&self, client: Client) -> Option<&Dial> {
        self.clients.iter().find(|dial| dial.client == client)
    }

    pub fn address_of(&self, name: &str) -> Option<IpAddr> {
        self.names.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).map(|entry| entry.address)
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> + Clone {
        self.programs.iter().flat_map(|program| &program.claims)
    }
}

impl OwnedFile {
    pub fn belongs_to(&self, program: &Program) -> bool {
        match self.purpose {
            Purpose::StaticPod => program.manifest() == Some(&self.path),
            Purpose::Workload | Purpose::Objects => program.is_daemon_set(),
            Purpose::ElectionConfig | Purpose::CheckScript => !program.claims.is_empty(),
            Purpose::ProxyConfig => program.claims.is_empty(),
            _ => false,
        }
    }

    pub fn of_any_version(path: impl Into<String>, purpose: Purpose) -> Self {
        Self { path: path.into(), purpose, sha256: String::new() }
    }
}

impl OwnedObject {
    pub fn new(target: Target, object: ObjectRef) -> Self {
        Self { target, object, sha256: None, url: None, listing: None }
    }
}

impl Claim {
    /// Whether two hosts that make these claims settle between them who holds the address.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let reaches = |peers: &[IpAddr], host: &Option<IpAddr>| host.is_none_or(|address| peers.contains(&address));
        match (&self.election, &other.election) {
            (
                Election::Vrrp { router_id, version, ipv6, peers, source, password },
                Election::Vrrp {
                    router_id: other_id,
                    version: other_version,
                    ipv6: other_ipv6,
                    peers: other_peers,
                    source: other_source,
                    password: other_password,
                },
            ) => {
                let is_heard = peers.is_empty()
                    || source == other_source
                    || (reaches(peers, other_source) && reaches(other_peers, source));
                (router_id, version, ipv6, password) == (other_id, other_version, other_ipv6, other_password)
                    && peers.is_empty() == other_peers.is_empty()
                    && is_heard
            }
            // Routers spread the traffic over all who announce an address.
            (Election::None, Election::None) => self.routed && other.routed,
            (own, other) => own == other,
        }
    }
}

impl HostLabels {
    pub fn object(&self, host: &str) -> ObjectRef {
        ObjectRef::new(&self.api_version, &self.kind, Some(&self.namespace), self.name.as_deref().unwrap_or(host))
    }
}
