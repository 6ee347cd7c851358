//! Rendered bytes, and where they go.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::values::{HostSet, Mode, choice};

/// The label by which fairlead knows its own Kubernetes objects. Its value is `fairlead`.
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// The first line of a file, by which a script knows one that reached its host in another way.
pub const RENDERED_BY: &str = "# Rendered by fairlead. Change the cluster's document, not this file.";

choice! {
    /// What an artifact is for.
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

/// Bytes to put somewhere. Hosts that get the same bytes share one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Artifact {
    pub id: String,
    pub kind: Kind,
    pub hosts: HostSet,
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

    pub fn new(id: impl Into<String>, kind: Kind, content: String) -> Self {
        let (hosts, sha256) = (HostSet::default(), sha256(&content));
        Self { id: id.into(), kind, hosts, path: None, mode: None, secret: false, content, sha256 }
    }

    pub fn file(id: impl Into<String>, hosts: &HostSet, path: impl Into<String>, content: String) -> Self {
        let (hosts, path, mode) = (hosts.clone(), Some(path.into()), Some(Mode::READABLE));
        Self { hosts, path, mode, ..Self::new(id, Kind::File, content) }
    }

    /// The name of the static pod that it is, if it is one.
    pub fn static_pod(&self) -> Option<&str> {
        let (folder, name) = self.path.as_ref()?.rsplit_once('/')?;
        name.strip_suffix(".yaml").filter(|_| folder.ends_with("manifests") && !self.holds_objects())
    }

    /// Whether it holds objects for an API server: to be applied, or in a folder that k3s or RKE2 applies.
    pub fn holds_objects(&self) -> bool {
        self.kind == Kind::Manifest || self.path.as_ref().is_some_and(|path| path.contains("/server/manifests/"))
    }

    /// Whether another artifact takes its place once the host has joined.
    pub fn is_bootstrap_form(&self) -> bool {
        self.id.ends_with("-bootstrap-pod")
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

pub fn sha256(text: &str) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let digit = |half: u8| char::from(DIGITS[usize::from(half)]);
    Sha256::digest(text).iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}
