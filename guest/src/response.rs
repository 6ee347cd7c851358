//! The response of `call`.

use std::collections::BTreeSet;
use std::net::IpAddr;

use serde::Serialize;
use serde_json::Value as Json;

use crate::document::{LATEST_REVISION, Role, State};
use crate::findings::Severity;
use crate::model::Entry;
use crate::state::installed::Client;
use crate::state::{Artifact, Installed, Interruption, Run, Step};
use crate::syntax::{Location, Span};
use crate::values::{HostName, HostSet, Mode, Port, choice};

/// Declares a part of the response. A field after `optional` is left out when it is `None`.
macro_rules! response_part {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty,)*
        $([optional] $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
            $($($(#[$optional_meta])* #[serde(skip_serializing_if = "Option::is_none")] pub $optional: Option<$optional_type>,)*)?
        }
    };
}

response_part! {
    /// The answer to any request.
    #[derive(Default)]
    pub struct Response {
        /// False if any diagnostic is an error. Then `artifacts` and `plan` are empty.
        ok: bool,
        /// The revision of the output. With it in `cluster.revision`, no upgrade changes these bytes unannounced.
        revision: Revision,
        diagnostics: Vec<Diagnostic>,
        artifacts: Vec<Artifact>,
        /// The steps, in running order.
        plan: Vec<Step>,
        [optional]
        /// The whole job in order, wherever there is a plan: scripts, steps off the hosts, and what a person must do.
        runs: Vec<Run>,
        /// The times without the API that the plan cannot avoid, wherever there is a plan.
        interruptions: Vec<Interruption>,
        /// From `diff`, if they were asked for: the cluster before the first of `runs`, and after each.
        stages: Vec<Stage>,
        /// What the cluster has once the plan is done. Absent for `remove`.
        installed: Installed,
        /// What that needs of the hosts' ports and of firewalls. Absent too if the request names a host.
        ports: Ports,
        /// The balancer's type.
        balancer: &'static str,
        endpoint: Endpoint,
        /// From `render`, `diff` and `plan`: every image that the balancer runs, for an install with no way to a registry.
        images: BTreeSet<String>,
        /// Given if `observed` has a provider's listing, even if `ok` is false.
        provider: ProviderBalancer,
        /// From `check` and `render`, if the input has a running balancer's files: what each was taken for.
        audited: Vec<Audited>,
        /// From `check` with `fleet`: each cluster that was found.
        fleet: Vec<FleetCluster>,
        /// From `import` and `share`.
        document: Json,
        /// From `share`: what the input has and the document lacks.
        withheld: Vec<Withheld>,
        /// From `select`.
        selection: Selection,
        /// From `script`.
        script: String,
        survey: Survey,
        /// From `plan`.
        scripts: Vec<HostScript>,
        /// From `diff`: whether anything differs. From `plan`: whether that is certain. If not, the scripts' `--check` and
        /// the steps off the hosts tell.
        changed: bool,
        changes: Vec<Change>,
        restarts: Vec<Restart>,
        /// From `admit`: the AdmissionReview to answer with.
        review: Json,
        /// From `explain`.
        rules: Vec<RulePage>,
        /// From `schema`.
        schema: Json,
        version: Versions,
        topology: Topology,
        probe_targets: Vec<ProbeTarget>,
        files: Vec<File>,
        output: Output,
    }
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
pub struct Revision(pub u32);

impl Default for Revision {
    fn default() -> Self {
        Self(LATEST_REVISION)
    }
}

response_part! {
    /// One fault, or one thing worth knowing.
    pub struct Diagnostic {
        /// The rule's stable name.
        code: String,
        severity: Severity,
        /// What is wrong.
        message: String,
        /// What to change.
        hint: String,
        /// The field, in the document's terms. A host's index is the one in the list that you wrote it in.
        path: String,
        /// Every host that it is about.
        #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
        hosts: Vec<HostName>,
        #[serde(skip)]
        span: Span,
        [optional]
        /// The first of `hosts`.
        host: HostName,
        /// In a fleet, the `name` of its cluster.
        cluster: String,
        location: Location,
        /// Given if its place is in a Kubernetes object.
        object: ObjectField,
    }
}

response_part! {
    /// A field of one of the Kubernetes objects in the input.
    pub struct ObjectField {
        api_version: String,
        kind: String,
        /// In the object's own terms, such as `spec.hosts[0].address`. Empty for the object as a whole.
        path: String,
        [optional]
        namespace: String,
        name: String,
    }
}

response_part! {
    /// The cluster's balancer at a provider, as the listing shows it.
    pub struct ProviderBalancer {
        /// The provider's own word: `new`, `active` or `errored`. `absent` if there is none, and `unknown` if the listing
        /// does not tell which is the cluster's.
        status: String,
        /// The fields of `cluster.balancer` that it does not match.
        drift: Vec<&'static str>,
        [optional]
        /// Record it in `cluster.balancer.id`.
        id: String,
    }
}

response_part! {
    /// Where clients reach the API.
    pub struct Endpoint {
        /// The names that the API servers' certificates must carry, and those of `cluster.certSANs`.
        #[serde(rename = "certSANs")]
        cert_sans: Vec<String>,
        [optional]
        url: String,
        address: IpAddr,
        /// The second one of a dual-stack cluster.
        address6: IpAddr,
    }
}

response_part! {
    /// The ports of a balancer. Kubernetes's own, other than the API's, are not among them.
    pub struct Ports {
        free: Vec<NeededPort>,
        open: Vec<Opening>,
    }
}

response_part! {
    /// A TCP port that no other program on these hosts may have.
    pub struct NeededPort {
        hosts: HostSet,
        port: Port,
        /// The addresses that it is bound to.
        addresses: Vec<String>,
        /// Who takes it, and for what.
        what: String,
        [optional]
        /// The end of the range, if it is one.
        last_port: Port,
    }
}

response_part! {
    /// Traffic that firewalls must let through.
    pub struct Opening {
        protocol: Transport,
        from: Party,
        to: Party,
        what: String,
        [optional]
        /// Absent for VRRP.
        port: Port,
        last_port: Port,
    }
}

choice! {
    /// What is on top of IP.
    pub enum Transport {
        Tcp = "tcp",
        /// IP protocol 112.
        Vrrp = "vrrp",
    }
}

response_part! {
    /// One end of some traffic.
    #[derive(Default, PartialEq)]
    pub struct Party {
        hosts: HostSet,
        /// Addresses and names that are no host's, and the words `clients`, `balancer`, `servers` and `monitoring`.
        others: Vec<String>,
    }
}

response_part! {
    /// What one config or pod of a running balancer does for the API.
    pub struct Audited {
        /// The name of its file.
        source: String,
        /// `haproxy`, `nginx`, `keepalived` or `kube-vip`.
        program: &'static str,
        /// The VIPs that it holds, or the addresses that the API's listener is bound to, unless that is all of them.
        addresses: Vec<String>,
        /// As `host:port`.
        backends: Vec<String>,
        /// The ports that it serves for something else.
        other_ports: Vec<Port>,
        /// More about each of `backends`, in their order.
        servers: Vec<AuditedServer>,
        [optional]
        /// The API's port.
        port: Port,
    }
}

response_part! {
    /// An API server, as a proxy's config has it.
    pub struct AuditedServer {
        /// Whether it gets no new connections.
        draining: bool,
        [optional]
        /// nginx's have none.
        name: String,
        location: Location,
    }
}

response_part! {
    /// A part of the input that is not in the shared document.
    pub struct Withheld {
        why: Withholding,
        [optional]
        /// The field. Absent for a secret that no field would hold, such as an installer's login.
        path: String,
        location: Location,
    }
}

choice! {
    /// Why something is withheld.
    pub enum Withholding {
        /// It is a secret, or has one in it.
        Secret = "secret",
        /// It is in no field that is known, so nothing tells whether it is a secret.
        Unknown = "unknown",
        /// A document does without it.
        Unneeded = "unneeded",
    }
}

response_part! {
    /// Which of a folder's files count.
    pub struct Selection {
        /// The indexes of the `entries` to read, in the order in which to give them. A subfolder among them is to be listed.
        read: Vec<u32>,
        /// Of `entries` and of `sources`. A subfolder stands for all that is in it.
        left_out: Vec<LeftOut>,
    }
}

response_part! {
    /// A file or a subfolder that does not count.
    pub struct LeftOut {
        name: String,
        /// For people.
        why: &'static str,
    }
}

response_part! {
    /// Who dials what, between two runs.
    pub struct Stage {
        routes: Vec<Route>,
        /// The hosts on which an API server runs.
        servers: HostSet,
        /// Those that start in the run before it.
        interruptions: Vec<Interruption>,
        /// Whether the run before it passed over the VIP's holder. No plan knows which host that is, so `routes` are those
        /// after the next run, in which it has its turn.
        is_ahead: bool,
    }
}

response_part! {
    /// One way to the API, and the clients that take it.
    pub struct Route {
        /// As `host:port`.
        dials: String,
        through: Way,
        /// The hosts that may answer there: a VIP's holders, or the one API server.
        hosts: HostSet,
        clients: Vec<RouteClient>,
        [optional]
        /// Where a name leads, unless that is each client's own host.
        address: IpAddr,
        /// Why the clients do not reach the API.
        fault: String,
    }
}

response_part! {
    /// Clients of one kind.
    pub struct RouteClient {
        client: Client,
        /// Where they run. None for the ones outside the cluster.
        hosts: HostSet,
    }
}

choice! {
    /// What answers at the address that a client dials.
    pub enum Way {
        /// A proxy on the client's own host.
        LocalProxy = "local-proxy",
        /// The API server on the client's own host.
        OwnServer = "own-server",
        /// One API server.
        Server = "server",
        /// Whichever host holds a virtual address.
        Vip = "vip",
        /// A balancer that is off the hosts.
        OffHosts = "off-hosts",
        /// A name that the plan does not map to any address.
        Unmapped = "unmapped",
    }
}

response_part! {
    /// One cluster of a fleet, and how it fared alone and among the others.
    pub struct FleetCluster {
        /// The path of its main file or folder. `#2` after it is the file's second document.
        name: String,
        ok: bool,
        errors: u32,
        warnings: u32,
        [optional]
        /// The balancer's type.
        balancer: &'static str,
        url: String,
    }
}

response_part! {
    /// What a runner must find out before it asks for a `plan`.
    pub struct Survey {
        logins: Vec<Login>,
        /// Whether the provider's listing belongs in `observed`.
        needs_listing: bool,
        /// Keeps other runners away, if it is run on each server. Its arguments are an owner and a number of seconds.
        lease_script: String,
        [optional]
        /// Prints a host's files and facts. Absent if no host has any part of the balancer.
        script: String,
    }
}

response_part! {
    /// How to reach a host. No value starts with a dash.
    pub struct Login {
        host: HostName,
        address: String,
        is_server: bool,
        [optional]
        user: String,
        port: Port,
        identity_file: String,
    }
}

response_part! {
    /// The script of hosts that have the same steps.
    pub struct HostScript {
        hosts: HostSet,
        content: String,
    }
}

choice! {
    /// How an artifact differs.
    pub enum ChangeKind {
        Added = "added",
        Removed = "removed",
        Changed = "changed",
    }
}

response_part! {
    /// How one artifact differs, on the hosts where it differs alike.
    pub struct Change {
        artifact: String,
        hosts: HostSet,
        change: ChangeKind,
        /// A unified diff, with secrets masked.
        diff: String,
        [optional]
        path: String,
    }
}

response_part! {
    /// Something that a plan restarts or may restart.
    pub struct Restart {
        what: String,
        hosts: HostSet,
    }
}

response_part! {
    /// What a rule finds and why.
    pub struct RulePage {
        code: &'static str,
        severity: Severity,
        summary: &'static str,
        /// In Markdown.
        page: String,
    }
}

response_part! {
    pub struct Versions {
        engine: &'static str,
        /// The version of the WIT package and of this JSON. Only its major part can break a host.
        contract: &'static str,
        /// The newest revision of the output.
        revision: Revision,
    }
}

response_part! {
    /// Who connects to what.
    pub struct Topology {
        entry: TopologyEntry,
        api_server_port: Port,
        hosts: Vec<TopologyHost>,
        /// haproxy's further ports.
        listeners: Vec<TopologyListener>,
        [optional]
        /// Set if the nodes dial this port of their own loopback, and not the entry.
        local_proxy_port: Port,
        metrics_port: Port,
        /// The balancer's type.
        balancer: &'static str,
        /// If it needs a VIP and has none: an address to try it with. The input names it nowhere, but it may be in use.
        spare_address: IpAddr,
    }
}

response_part! {
    /// What clients connect to.
    pub struct TopologyEntry {
        kind: Entry,
        port: Port,
        [optional]
        address: IpAddr,
        address6: IpAddr,
        domain: String,
    }
}

response_part! {
    pub struct TopologyListener {
        name: String,
        port: Port,
        target_port: Port,
        /// Its servers that are given by address or name.
        addresses: Vec<String>,
        [optional]
        /// The role of the hosts that are its servers.
        to: Role,
    }
}

response_part! {
    pub struct TopologyHost {
        name: HostName,
        roles: Vec<Role>,
        state: State,
        /// Whether it gets new API connections.
        backend: bool,
        runs_balancer: bool,
        /// Whether it has a proxy for `localProxy`: a pod, or the balancer's own haproxy.
        has_local_proxy: bool,
        [optional]
        address: IpAddr,
    }
}

response_part! {
    /// A place to try a TLS handshake, for `observed.probes`.
    pub struct ProbeTarget {
        /// As `host:port`.
        address: String,
        server_name: String,
        [optional]
        /// Absent for the endpoint.
        host: HostName,
    }
}

response_part! {
    /// Bytes to write under an output folder.
    pub struct File {
        /// Relative, with slashes.
        paths: Vec<String>,
        mode: Mode,
        content: String,
    }
}

response_part! {
    /// What a command prints.
    #[derive(Default)]
    pub struct Output {
        stdout: String,
        stderr: String,
    }
}
