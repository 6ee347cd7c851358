//! Who is in the cluster, by what a survey shows.

use std::collections::BTreeSet;

use crate::model::{Cluster, Host, State, names_of};
use crate::observe::facts::Facts;
use crate::observe::{Files, HostFiles};
use crate::plan::dials;
use crate::state::{ApiServer, Members, Survey};
use crate::values::{HostName, HostSet};

pub struct Census<'h, 'a> {
    pub cluster: &'h Cluster<'a>,
    pub files: &'h HostFiles<'a>,
    /// The old input's, or else the new one's.
    pub stated: &'h Members,
    pub to: &'h Members,
    /// In lower case.
    pub listed_nodes: BTreeSet<&'a str>,
}

impl Census<'_, '_> {
    fn is_listed(&self, host: &HostName) -> bool {
        self.listed_nodes.contains(&*host.to_lowercase())
    }

    /// A host that only balances may be a node of some other cluster.
    fn is_joined(&self, host: &HostName) -> bool {
        let is_ours = self.stated.nodes.has(host) || self.cluster.host(host).is_some_and(Host::is_node);
        self.files.get(host).is_some_and(|files| files.contains_key(self.cluster.distribution.kubelet_kubeconfig))
            && (is_ours || self.is_listed(host))
    }

    /// People copy `admin.conf` to workers, and delete it from servers. So only an API server's pod overrules the input.
    fn is_server(&self, host: &HostName) -> bool {
        let distribution = self.cluster.distribution;
        let pod = format!("{}/kube-apiserver.yaml", self.cluster.static_pod_dir());
        let has = |files: &Files| [&*pod, distribution.admin_kubeconfig].map(|path| files.contains_key(path));
        let [has_pod, has_admin] = has(&self.files[host]);
        let is_wanted = self.cluster.host(host).is_some_and(Host::is_control_plane);
        let was_stated = if self.stated.has(host) { self.stated.server(host).is_some() } else { is_wanted };
        let shows_roles = || self.files.values().any(|files| has(files) != [false; 2]);
        has_pod
            || (has_admin && (is_wanted || was_stated || !self.cluster.is_kubeadm()))
            || (is_wanted && was_stated && !shows_roles())
    }

    fn server(&self, host: &HostName) -> Option<ApiServer> {
        let stated = self.stated.server(host).filter(|server| server.direct_address().is_some());
        let own = || self.cluster.host(host).map(|host| dials::server(self.cluster, host));
        stated.or(self.to.server(host)).cloned().or_else(own).or(self.stated.server(host).cloned())
    }

    fn all(&self) -> HostSet {
        names_of(&self.cluster.hosts).union(&self.stated.hosts())
    }

    pub fn members(&self) -> Members {
        let all = self.all().without(&self.cluster.document.skipped_hosts());
        let nodes = all.filter(|host| self.is_joined(host));
        let servers = nodes.iter().filter(|host| self.is_server(host)).filter_map(|host| self.server(host)).collect();
        Members { other_hosts: all.without(&nodes), nodes, servers, ..self.stated.clone() }
    }

    pub fn survey(&self) -> Survey {
        let (document, skipped) = (self.cluster.document, self.cluster.document.skipped_hosts());
        let is_absent = |host: &HostName| self.cluster.host(host).is_none_or(|host| host.state == State::Absent);
        let is_gone = |host: &HostName| match self.files.contains_key(host) {
            true => !self.is_joined(host),
            false => skipped.has(host) && is_absent(host),
        };
        let is_server = |host: &&HostName| self.stated.server(host).or(self.to.server(host)).is_some();
        let silent =
            skipped.iter().filter(|host| is_server(host) || is_absent(host)).filter_map(|host| self.server(host));
        let hosts_with = |holds: &dyn Fn(Facts) -> bool| {
            document.surveyed_hosts().filter(|(_, facts)| holds(Facts(facts))).map(|(host, _)| host.clone()).collect()
        };
        let with_certificates: HostSet = hosts_with(&|facts| facts.certificate_names().is_some());
        Survey {
            silent: silent.flat_map(|server| [server.address, server.bind_address]).flatten().collect(),
            unsettled: hosts_with(&|facts| facts.is_unsettled()),
            lingering: self.all().filter(|host| self.is_listed(host) && is_gone(host)),
            has_certificates: !with_certificates.is_empty(),
        }
    }
}

/// Such a name in `/etc/hosts` is the user's, even if a client dials it.
pub fn is_name_of_host(name: &str, hosts: &HostSet) -> bool {
    let short = name.split('.').next().unwrap_or(name);
    [name, short].iter().any(|name| hosts.binary_search_by(|host| str::cmp(host, name)).is_ok())
}
