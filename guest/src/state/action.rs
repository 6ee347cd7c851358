//! What a step can do.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::Serialize;

use super::EXCLUDED_LABEL;
use crate::model::Distribution;
use crate::order::IntoOrdered;
use crate::values::Mode;

/// How often a step that touches a running service is tried.
const TRIES: u32 = 3;

/// What a step does, with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "action", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Action {
    /// Make a folder with this mode. Missing parents get 0755.
    MakeDir { path: String, mode: Mode },
    /// Write an artifact by rename, with this mode. Missing parents get 0755. A file that is not fairlead's
    /// own, and was not shown, is a failure.
    WriteFile { artifact: String, path: String, mode: Mode },
    /// Remove a file, if it is there. One that is not fairlead's own, and was not shown, is a failure.
    RemoveFile { path: String },
    /// Put back the files that fairlead once took over on this host and has now removed.
    PutBack {
        /// Also put back pods' manifests, and start the services that ran before.
        resume: bool,
    },
    /// Pull an image into the node's container runtime, unless it is there.
    PullImage { image: String },
    /// Install each package whose program of the same name is missing.
    InstallPackages { packages: Vec<String> },
    /// Repeat a test until it passes or `timeoutSeconds` are over.
    Wait(Condition),
    /// Fail if a machine other than this host or one of `holders` answers for `address` on the local network.
    /// Skipped where `claimedFile` already names the address.
    CheckAddressFree {
        address: IpAddr,
        /// The own addresses of the hosts that may hold it.
        holders: Vec<IpAddr>,
        claimed_file: String,
    },
    /// Fail unless the host is in a state that the plan's proof assumed. Each list has what this phase starts from,
    /// and what it leaves, so that it can be run again.
    CheckState {
        files: Vec<ExpectedFile>,
        /// The kubeconfig whose server must be one of `servers`.
        #[serde(skip_serializing_if = "Option::is_none")]
        kubeconfig: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        servers: Vec<String>,
        /// The name that `/etc/hosts` must map to one of `addresses`.
        #[serde(skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        addresses: Vec<IpAddr>,
    },
    /// Fail if one of these manifests of another installer's balancer exists.
    CheckNoRival { paths: Vec<String> },
    /// Fail if the host has no network interface of this name.
    CheckInterface { interface: String },
    /// Fail if anything listens on one of `sockets`, other than a pod's haproxy or nginx, or `service`.
    CheckPortsFree {
        /// Each is `address:port`.
        sockets: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        service: Option<String>,
    },
    /// Fail if the program of this name, or else the package that would bring it, is older than `minimumVersion`.
    CheckPackage { package: String, minimum_version: String },
    /// Fail if SELinux is enforcing, and this boolean is off.
    CheckSelinux { boolean: String },
    /// Fail if the variables of a systemd service would send its requests for `url` through an HTTP proxy.
    CheckNoProxy { url: String, service: String },
    /// Fail if `keepalived --config-test` refuses the file.
    CheckKeepalivedConfig { path: String },
    /// If the artifact is about to replace the manifest at `path` of a proxy that runs, start a copy of the new pod from
    /// `sparePath`, with `-spare` after its name and its container's. Fail unless it stays up, or cannot share the ports.
    StartSpareProxy {
        artifact: String,
        path: String,
        spare_path: String,
        mode: Mode,
        #[serde(flatten)]
        container: Container,
    },
    /// Fail if the running proxy's own program refuses an artifact as its config. Skipped where `path` holds it already,
    /// or no such container runs.
    CheckProxyConfig {
        artifact: String,
        path: String,
        mode: Mode,
        /// Where the container sees the folder of `path`.
        mount_path: String,
        #[serde(flatten)]
        container: Container,
    },
    /// Make a running proxy take the config that is on disk, with no moment in which it does not listen. If `url` says
    /// `settingsId`, only its servers differ, and haproxy's runtime API may set those of `routes`, which cuts no other
    /// connection. Otherwise send SIGUSR2 to haproxy or SIGHUP to nginx, and wait until `url` says `configId`.
    ReloadProxy {
        #[serde(flatten)]
        container: Container,
        url: String,
        config_id: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        settings_id: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        routes: Vec<RouteServers>,
    },
    /// Fail if one of `objects` exists without the label `app.kubernetes.io/managed-by: fairlead`. Skipped where
    /// `claimedFile` exists.
    CheckObjectsFree { objects: Vec<ObjectRef>, claimed_file: String, kubeconfig: String },
    /// Set the `server:` of the cluster in use in the kubeconfig at `path`. A missing file is a failure.
    SetKubeconfigServer { path: String, server: String },
    /// Set the server of a k3s or RKE2 agent wherever it is stated: the `--server` flag in the unit of one of
    /// `services`, `variable` in that unit's environment file, or `server:` in `configFile` and its drop-ins.
    /// If it is stated nowhere, that is a failure.
    SetAgentServer { server: String, services: Vec<String>, variable: String, config_file: String },
    /// Make `/etc/hosts` map `name` to `address` and to nothing else. Other names and lines stay.
    SetHostsEntry {
        name: String,
        address: IpAddr,
        /// Each is `address:port`. If there are any, the first at which a TLS server answers takes the place of `address`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        candidates: Vec<String>,
    },
    /// Take `name` out of `/etc/hosts`. Other names and lines stay.
    RemoveHostsEntry { name: String },
    /// Stop until the caller has done the duty that names this step, in the step's run. If it had to be done, that
    /// counts as this step's change.
    AwaitDuty {
        /// What fairlead would have done itself.
        #[serde(skip)]
        edit: Box<Action>,
    },
    /// Set the server in the `kube-system/kube-proxy` ConfigMap and, if that changed it, roll the DaemonSet and
    /// wait for it.
    SetKubeProxyServer { server: String, kubeconfig: String },
    /// Point at `server` each DaemonSet and Deployment in `kube-system` or `tigera-operator` whose
    /// `KUBERNETES_SERVICE_HOST` and `KUBERNETES_SERVICE_PORT` are one of `from`: in its own variables, or in the
    /// ConfigMap `kubernetes-services-endpoint`. Set its pods' annotation `fairlead.dev/api` to `mark`, and wait for them.
    SetNetworkPluginServer {
        server: String,
        /// Each is `host:port`.
        from: Vec<String>,
        mark: String,
        kubeconfig: String,
    },
    /// Set the server in the ConfigMap `kube-public/cluster-info`, and `controlPlaneEndpoint` in
    /// `kube-system/kubeadm-config`.
    SetClusterEndpoint { server: String, kubeconfig: String },
    /// Enable a systemd service and start it, unless it runs.
    StartService { service: String },
    /// Reload systemd's units, then restart `service`, or the first of `alternatives` if it does not exist.
    RestartService {
        service: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        alternatives: Vec<String>,
        /// Reload the service instead, if it runs.
        reload: bool,
        /// Skip the restart if the host's API server serves these names already.
        #[serde(skip_serializing_if = "Option::is_none")]
        unless_serving: Option<Served>,
    },
    /// Stop and disable a systemd service, if it exists.
    StopService { service: String },
    /// Stop the node's Kubernetes container of this name, if one runs, so that kubelet starts it anew.
    RestartContainer { container: String },
    /// Delete exactly this address from whichever link holds it, if one does.
    RemoveAddress { address: IpAddr },
    /// Apply the objects of an artifact on the server side, as the field manager `fairlead`. One that exists without
    /// the label `app.kubernetes.io/managed-by: fairlead` is a failure.
    Apply { artifact: String },
    /// Delete those of `objects` that exist and have the label `app.kubernetes.io/managed-by: fairlead`. An Addon
    /// needs no label.
    Delete {
        objects: Vec<ObjectRef>,
        /// The credentials on the step's host, for a `cluster` step.
        #[serde(skip_serializing_if = "Option::is_none")]
        kubeconfig: Option<String>,
    },
    /// Merge-patch the labels of each of `objects`, and nothing else. A null value removes the label.
    Label {
        objects: Vec<ObjectRef>,
        labels: BTreeMap<String, Option<String>>,
        /// The credentials on the step's host, for a `cluster` step.
        #[serde(skip_serializing_if = "Option::is_none")]
        kubeconfig: Option<String>,
    },
    /// Send a request with the provider's credentials. Its body is the artifact, as JSON.
    HttpRequest {
        method: String,
        url: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        artifact: Option<String>,
    },
}

/// What a `wait` step waits for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "for", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Condition {
    /// `url` answers 200, with a certificate that is valid for its host under the CA of `kubeconfig`, to a client
    /// with that file's credentials.
    Api {
        url: String,
        /// The `address:port` to connect to instead of the URL's own.
        #[serde(skip_serializing_if = "Option::is_none")]
        connect_to: Option<String>,
        kubeconfig: String,
    },
    /// A plain HTTP `url` answers 200, with `contains` in the body.
    Http { url: String, contains: String },
    /// A TLS server at `url` gives any answer.
    Answer { url: String },
    /// The container runs, and still does after `seconds`.
    ContainerRunning {
        #[serde(flatten)]
        container: Container,
        seconds: u32,
    },
    /// No container of this name runs in a `kube-system` pod on the node.
    ContainerStopped { container: String },
    /// A systemd service is active, with the same main process after `seconds`.
    ServiceRunning { service: String, seconds: u32 },
    /// The program at `path` exits with 0.
    Program { path: String },
    /// Each of these DaemonSets in `kube-system` has the label `manifestId` on its pods, and all of them are available.
    Rollout { daemon_sets: Vec<String>, manifest_id: String, kubeconfig: String },
    /// The provider is still at work: sleep for `seconds`, list every page of `url` into `observed`, render again
    /// and follow the new plan.
    RenderAgain { url: String, seconds: u32 },
}

/// The versions that a file may have.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ExpectedFile {
    pub path: String,
    /// The SHA-256 of each. With none, the file must be gone.
    pub versions: Vec<String>,
    /// Whether it may also be missing, or not fairlead's.
    pub may_be_missing: bool,
}

/// Names that an API server's certificate is valid for, to a client with `kubeconfig`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Served {
    pub names: Vec<String>,
    /// The server's `address:port`.
    pub connect_to: String,
    pub kubeconfig: String,
}

/// The container of a static pod.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Container {
    #[serde(rename = "container")]
    pub name: String,
    /// The pod's label `fairlead.dev/manifest`, which tells it from the pods of other versions of the manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest_id: Option<String>,
}

/// The servers of haproxy's backends `NAME-servers` and `NAME-ready`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RouteServers {
    pub name: String,
    pub active: Vec<IpAddr>,
    /// These keep their connections, and get no new ones.
    pub draining: Vec<IpAddr>,
}

/// A Kubernetes object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_version: String,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
}

impl Action {
    /// Keeps the balancer's DaemonSet off a node, or lets it on.
    pub fn exclusion(distribution: Distribution, node: &str, is_excluded: bool) -> Self {
        Self::Label {
            objects: vec![ObjectRef::new("v1", "Node", None, &node.to_lowercase())],
            labels: [(EXCLUDED_LABEL.into(), is_excluded.then(|| "true".into()))].into_iter().into_map(),
            kubeconfig: Some(distribution.admin_kubeconfig.to_owned()),
        }
    }

    /// Its tries, and the seconds that each may take.
    pub fn tries_and_timeout(&self) -> (Option<u32>, Option<u32>) {
        match self {
            Self::MakeDir { .. } | Self::WriteFile { .. } | Self::RemoveFile { .. } | Self::PutBack { .. } => {
                (None, None)
            }
            Self::Wait(Condition::RenderAgain { .. }) | Self::CheckState { .. } | Self::CheckNoRival { .. } => {
                (None, None)
            }
            // The node may have no balancer meanwhile.
            Self::Wait(Condition::ContainerRunning { .. }) | Self::StartSpareProxy { .. } => (None, Some(60)),
            Self::Wait(Condition::ServiceRunning { .. } | Condition::Program { .. }) => (None, Some(30)),
            // A server of RKE2 takes minutes to start, and a rollout pulls an image on each node in turn.
            Self::Wait(Condition::Rollout { .. }) | Self::RestartService { unless_serving: Some(_), .. } => {
                (None, Some(600))
            }
            Self::Wait(_) => (None, Some(120)),
            Self::CheckAddressFree { .. }
            | Self::CheckInterface { .. }
            | Self::CheckPortsFree { .. }
            | Self::CheckSelinux { .. }
            | Self::CheckNoProxy { .. }
            | Self::CheckKeepalivedConfig { .. }
            | Self::CheckProxyConfig { .. }
            | Self::ReloadProxy { .. } => (None, Some(30)),
            Self::CheckPackage { .. } => (None, Some(120)),
            // A repeated POST could make a second balancer.
            Self::HttpRequest { method, .. } if method == "POST" => (None, Some(60)),
            Self::PullImage { .. }
            | Self::InstallPackages { .. }
            | Self::SetKubeProxyServer { .. }
            | Self::SetNetworkPluginServer { .. } => (Some(TRIES), Some(600)),
            _ => (Some(TRIES), Some(120)),
        }
    }

    /// The id of the artifact that it writes, sends or checks.
    pub fn artifact(&self) -> Option<&str> {
        match self {
            Self::WriteFile { artifact, .. }
            | Self::Apply { artifact }
            | Self::CheckProxyConfig { artifact, .. }
            | Self::StartSpareProxy { artifact, .. } => Some(artifact),
            Self::HttpRequest { artifact, .. } => artifact.as_deref(),
            _ => None,
        }
    }

    /// The file that it replaces or deletes as a whole.
    pub fn whole_file(&self) -> Option<&str> {
        if let Self::WriteFile { path, .. } | Self::RemoveFile { path } = self { Some(path) } else { None }
    }

    /// Whether it changes nothing.
    pub fn is_test(&self) -> bool {
        self.is_precondition()
            || matches!(self, Self::Wait(_) | Self::CheckProxyConfig { .. } | Self::CheckKeepalivedConfig { .. })
    }

    /// Whether it tests something that no step of an installation brings about.
    pub fn is_precondition(&self) -> bool {
        matches!(
            self,
            Self::Wait(Condition::Answer { .. })
                | Self::CheckAddressFree { .. }
                | Self::CheckInterface { .. }
                | Self::CheckObjectsFree { .. }
                | Self::CheckState { .. }
                | Self::CheckNoRival { .. }
                | Self::CheckPortsFree { .. }
                | Self::CheckPackage { .. }
                | Self::CheckSelinux { .. }
                | Self::CheckNoProxy { .. }
        )
    }
}

impl ObjectRef {
    /// The object in which k3s or RKE2 notes that it has applied this file.
    pub fn addon(path: &str) -> Self {
        let file = path.rsplit('/').next().unwrap_or(path);
        Self::new("k3s.cattle.io/v1", "Addon", Some("kube-system"), file.split('.').next().unwrap_or(file))
    }

    pub fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: namespace.map(Into::into),
            name: name.into(),
        }
    }
}
