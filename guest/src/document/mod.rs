//! The document, field by field, as the user wrote it. The comments are the schema's descriptions.

mod cloud_init;
mod cluster;
mod decode;
mod distribution;
mod give_up;
mod host;
mod login;
mod observed;
mod policy;
mod proxy;
mod view;

use std::collections::BTreeMap;

use crate::values::{HostName, HostSet};

pub use cloud_init::{CloudInit, Disk, Platform};
pub use cluster::{Cluster, KubeProxy, LATEST_REVISION, Unmanaged};
pub(crate) use decode::record;
pub use decode::{Decode, MaybeSecret, RawTree, Text, decode_field, expect, invalid, normalize_field, without_secrets};
pub use distribution::{Agent, Distribution, FallbackProbe, Supervisor};
pub use give_up::Asset;
pub use host::{Host, Role, State, is_server};
pub use login::Ssh;
pub use observed::{Observed, Probe};
pub use policy::{CustomRule, Level, Policy, RuleSubject};
pub use proxy::{HealthCheck, Listener, LocalProxySettings, Proxy, ProxyProtocol, Timeouts};
pub use view::View;

record! {
    /// A Kubernetes cluster, its hosts, and the load balancer that it should have in front of its API servers.
    pub struct Document<'a> {
        "cluster" cluster: Cluster<'a>,
        /// The machines. Their order does not matter.
        "hosts" hosts: Vec<Host<'a>>,
        "observed" observed: Observed<'a>,
        "policy" policy: Policy<'a>,
        /// Template name to text, replacing or extending a built-in template.
        "templates" templates: BTreeMap<String, Text<'a>>,
    }
}

impl<'a> Document<'a> {
    pub fn custom_rules(&self) -> &[CustomRule<'a>] {
        self.policy.as_ref().and_then(|policy| policy.rules.as_deref()).unwrap_or_default()
    }

    /// The hosts' present files, if the input shows any.
    pub fn observed_files(&self) -> Option<&BTreeMap<HostName, BTreeMap<String, Text<'a>>>> {
        self.observed.as_ref()?.files.as_ref()
    }

    pub fn is_surveyed(&self) -> bool {
        self.surveyed_hosts().next().is_some()
    }

    /// Each with its facts.
    pub fn surveyed_hosts(&self) -> impl Iterator<Item = (&HostName, &BTreeMap<String, Text<'a>>)> {
        self.observed.iter().flat_map(|observed| &observed.facts).flatten()
    }

    pub fn facts_of(&self, host: &HostName) -> Option<&BTreeMap<String, Text<'a>>> {
        self.observed.as_ref()?.facts.as_ref()?.get(host)
    }

    pub fn skipped_hosts(&self) -> HostSet {
        self.observed.iter().flat_map(|observed| &observed.skipped).flatten().cloned().collect()
    }

    /// The hosts of which the input says that they have joined, or that they have not. A survey knows better.
    pub fn hosts_stated_as(&self, joined: bool) -> HostSet {
        let hosts = self.hosts.iter().flatten().filter(|host| host.joined == Some(joined) && !self.is_surveyed());
        hosts.filter_map(|host| host.name.clone()).collect()
    }

    /// The server that is to start the cluster: the stated one unless the input says that the cluster runs, or else the
    /// first, if none has joined.
    pub fn founder(&self) -> Option<HostName> {
        let files = self.observed_files().filter(|_| self.is_surveyed());
        let may_have_joined = |host: &Host| match files {
            Some(files) => {
                let files = host.name.as_ref().and_then(|name| files.get(name));
                files.is_none_or(|files| Distribution::ALL.iter().any(|row| files.contains_key(row.kubelet_kubeconfig)))
            }
            None => host.joined != Some(false),
        };
        let hosts = self.hosts.iter().flatten();
        let servers = hosts.filter(|host| host.roles.iter().flatten().any(|role| *role == Role::ControlPlane));
        let runs = files.is_none() && servers.clone().any(|host| host.joined == Some(true));
        let first = || {
            let active = servers.clone().filter(|host| host.state.is_none_or(|state| state == State::Active));
            active.filter_map(|host| host.name.clone()).min().filter(|_| !servers.clone().any(may_have_joined))
        };
        self.cluster.as_ref().and_then(|cluster| cluster.init_host.clone()).filter(|_| !runs).or_else(first)
    }
}
