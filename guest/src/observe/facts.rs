//! What a survey tells of a host beside its files.

use std::collections::BTreeMap;

use super::clients::kubeconfig_server;
use super::files::Files;
use crate::document::Text;
use crate::state::installed::{Client, Dial};
use crate::state::{is_marked, sha256};

const OWNED: &str = "/var/lib/fairlead/owned";
const NAMES: &str = "/var/lib/fairlead/names";
const GIVEN_BACK: &str = "/var/lib/fairlead/given-back";

#[derive(Clone, Copy)]
pub struct Facts<'f>(pub &'f BTreeMap<String, Text<'f>>);

impl<'f> Facts<'f> {
    fn text(self, name: &str) -> Option<&'f str> {
        self.0.get(name).map(|text| text.0).filter(|text| !text.trim().is_empty())
    }

    /// The names in its API server's certificate. openssl writes an IPv6 address out in full.
    pub fn certificate_names(self) -> Option<Vec<String>> {
        let items = self.text("certificate")?.split([',', '\n']).map(str::trim);
        let name = |item: &str| match item.strip_prefix("IP Address:") {
            Some(address) => address.parse::<std::net::IpAddr>().ok().map(|address| address.to_string()),
            None => item.strip_prefix("DNS:").map(str::to_lowercase),
        };
        Some(items.filter_map(name).collect())
    }

    pub fn has_stopped(self, service: &str) -> bool {
        self.text("stopped").is_some_and(|text| text.lines().any(|line| line == service))
    }

    /// Whether a script was killed there between a change and the restart or the test that follows it.
    pub fn is_unsettled(self) -> bool {
        self.text("pending").is_some()
    }

    /// The names of the cluster's Nodes.
    pub fn nodes(self) -> impl Iterator<Item = &'f str> {
        self.text("nodes").unwrap_or_default().lines().filter_map(|line| line.strip_prefix("node/"))
    }

    /// What one of the clients dials that the whole cluster shares.
    pub fn dial(self, client: Client) -> Option<Dial> {
        Some(Dial::new(client, kubeconfig_server(self.text(client.word())?)?))
    }
}

/// Whether fairlead wrote the file, and nobody is known to have edited it since.
pub fn is_own(files: &Files, path: &str) -> bool {
    let Some(text) = files.get(path) else { return false };
    let lines = files.get(OWNED).into_iter().flat_map(|record| record.lines());
    let versions: Vec<_> = lines.filter_map(|line| line.strip_suffix(path)?.strip_suffix("  ")).collect();
    if versions.is_empty() { is_marked(text) } else { versions.contains(&&*sha256(text)) }
}

/// The names that a script has mapped in `/etc/hosts`.
pub fn mapped_names<'a>(files: &Files<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    files.get(NAMES).copied().unwrap_or_default().lines()
}

/// Whether a removal has put the host's own files back.
pub fn is_given_back(files: &Files) -> bool {
    files.contains_key(GIVEN_BACK)
}
