//! Rendered bytes, and where they go.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::installed::OwnedFile;
use super::{Phase, Step};
use crate::values::{HostSet, Mode, choice};

/// The label by which fairlead knows its own Kubernetes objects. Its value is `fairlead`.
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// The label that keeps the balancer's DaemonSet off a node, without a change that would restart it on the others.
pub const EXCLUDED_LABEL: &str = "fairlead.dev/no-kube-vip";
/// The first line of a file, by which a script knows one that reached its host in another way.
pub const RENDERED_BY: &str = "# Rendered by fairlead. Change the cluster's document, not this file.";

choice! {
    /// Where an artifact goes.
    pub enum Kind {
        /// A file on hosts.
        File = "file",
        /// Kubernetes objects to apply.
        Manifest = "manifest",
        /// A host's user data.
        CloudInit = "cloud-init",
        /// The body of a request to a provider.
        Request = "request",
    }
}

choice! {
    /// What an artifact, or a file on a host, is for.
    pub enum Purpose {
        /// The config of haproxy or nginx.
        ProxyConfig = "proxy-config",
        /// The config of keepalived.
        ElectionConfig = "election-config",
        /// The script that decides whether a host may hold the VIP.
        CheckScript = "check-script",
        StaticPod = "static-pod",
        /// A static pod for the host that creates the cluster. Another takes its place once the cluster is up.
        BootstrapPod = "bootstrap-pod",
        /// The names that the API servers' certificates need.
        CertificateNames = "certificate-names",
        /// Kubernetes objects that run pods.
        Workload = "workload",
        /// Other Kubernetes objects.
        Objects = "objects",
        UserData = "user-data",
        ProviderRequest = "provider-request",
        /// Any other file that a program needs.
        Support = "support",
    }
}

choice! {
    /// When a new cluster's hosts need an artifact.
    pub enum Need {
        /// From before the host initialises or joins the cluster.
        BeforeJoin = "before-join",
        /// Only while the host initialises the cluster. Another artifact then takes its path.
        DuringInit = "during-init",
        /// Once the host has joined, and not before, except on `earlyHosts`.
        AfterJoin = "after-join",
    }
}

/// Bytes to put somewhere. Hosts that get the same bytes share one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    pub id: String,
    pub kind: Kind,
    pub purpose: Purpose,
    /// For a static pod, the name of its container.
    #[serde(skip)]
    pub container: Option<String>,
    pub hosts: HostSet,
    pub when: Need,
    /// Of the hosts of an `after-join` artifact, those that need it before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub early_hosts: Option<HostSet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// Whether the content holds a password.
    pub secret: bool,
    pub content: String,
    pub sha256: String,
}

impl Artifact {
    /// What is shown in place of content that holds a password.
    pub const MASKED: &str = "*** masked: this holds a password ***";

    /// One that is not a file on hosts.
    pub fn new(id: impl Into<String>, purpose: Purpose, content: String) -> Self {
        let kind = match purpose {
            Purpose::UserData => Kind::CloudInit,
            Purpose::ProviderRequest => Kind::Request,
            _ => Kind::Manifest,
        };
        let (id, hosts, sha256) = (id.into(), HostSet::default(), sha256(&content));
        let (when, early_hosts) = (Need::BeforeJoin, None);
        Self {
            id,
            kind,
            purpose,
            container: None,
            hosts,
            when,
            early_hosts,
            path: None,
            mode: None,
            secret: false,
            content,
            sha256,
        }
    }

    pub fn file(
        id: impl Into<String>,
        purpose: Purpose,
        hosts: &HostSet,
        path: impl Into<String>,
        content: String,
    ) -> Self {
        let (hosts, path, mode) = (hosts.clone(), Some(path.into()), Some(Mode::READABLE));
        Self { kind: Kind::File, hosts, path, mode, ..Self::new(id, purpose, content) }
    }

    /// Reads that from the steps of a first install.
    pub fn note_when(&mut self, steps: &[Step]) {
        let is_write = |step: &&Step| step.action.whole_file().is_some() && step.action.artifact() == Some(&self.id);
        let (early, late): (Vec<_>, Vec<_>) = steps.iter().filter(is_write).partition(|it| it.phase == Phase::Prepare);
        let early = HostSet::union_of(&early.iter().map(|step| step.hosts.clone()).collect::<Vec<_>>());
        if self.purpose == Purpose::BootstrapPod {
            self.when = Need::DuringInit;
        } else if !late.is_empty() && !early.covers(&self.hosts) {
            (self.when, self.early_hosts) = (Need::AfterJoin, (!early.is_empty()).then_some(early));
        }
    }

    pub fn with_container(self, container: &str) -> Self {
        Self { container: Some(container.into()), ..self }
    }

    /// The name of its container, if it is a static pod.
    pub fn static_pod(&self) -> Option<&str> {
        self.container.as_deref()
    }

    pub fn as_owned_file(&self) -> Option<OwnedFile> {
        Some(OwnedFile { path: self.path.clone()?, purpose: self.purpose, sha256: self.sha256.clone() })
    }

    pub fn executable(self) -> Self {
        let secret = self.secret;
        Self { mode: Some(Mode::EXECUTABLE), ..self }.secret_if(secret)
    }

    /// Marks it as holding a password if it does; such a file is for root alone.
    pub fn secret_if(self, secret: bool) -> Self {
        let mode = self.mode.map(|mode| if secret { Mode(mode.0 & 0o700) } else { mode });
        Self { secret: self.secret || secret, mode, ..self }
    }
}

/// Whether a file says that it is fairlead's. Some have other words than [`RENDERED_BY`] after the first sentence.
pub fn is_marked(text: &str) -> bool {
    text.lines().take(2).any(|line| line.starts_with("# Rendered by fairlead. "))
}

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

impl Purpose {
    /// Whether it holds objects for an API server: to be applied, or in a folder that k3s or RKE2 applies.
    pub fn holds_objects(self) -> bool {
        matches!(self, Self::Workload | Self::Objects)
    }
}
