//! The state that a survey of the hosts shows. Unlike files that somebody has copied, it is whole: what it does not show
//! is not there. So it needs no old input, which only adds what no host can tell.

use std::collections::BTreeSet;

use super::observed::{assumed_clients, balancers_among};
use super::{entrance, with_usual_clients};
use crate::model::{Cluster, Host, State, names_of};
use crate::observe::facts::{self, Facts};
use crate::observe::{self, Files, HostFiles};
use crate::plan::dials;
use crate::state::installed::{Client, Dial, Runner};
use crate::state::{ApiServer, Fact, Installed, Members, Statement, Survey, Target};
use crate::values::{HostName, HostSet, split_url};

pub struct Surveyed<'a> {
    /// Without those of proxies that have nothing to do with the API.
    pub files: HostFiles<'a>,
    pub installed: Installed,
}

struct Hosts<'h, 'a> {
    cluster: &'h Cluster<'a>,
    files: &'h HostFiles<'a>,
    /// The old input's, or else the new one's.
    stated: &'h Members,
    to: &'h Members,
    /// In lower case.
    listed_nodes: BTreeSet<&'a str>,
}

pub fn surveyed<'a>(cluster: &Cluster<'a>, old: Option<&Installed>, to: &Installed) -> Surveyed<'a> {
    let observed = cluster.document.observed_files().into_iter().flatten();
    let mut files: HostFiles = observed.map(|(host, files)| (host.clone(), observe::texts(files))).collect();
    let all_facts = || cluster.document.surveyed_hosts().map(|(_, facts)| Facts(facts));
    let nothing = Installed { cluster: Members { entrance: None, ..to.cluster.clone() }, ..Installed::default() };
    let old = old.unwrap_or(&nothing);
    let listed_nodes = all_facts().flat_map(Facts::nodes).collect();
    let hosts = Hosts { cluster, files: &files, stated: &old.cluster, to: &to.cluster, listed_nodes };
    let (members, survey) = (hosts.members(), hosts.survey(to));

    let shared = |client| all_facts().find_map(|facts| facts.dial(client)).filter(|_| to.dial(client).is_some());
    let shared: Vec<_> = [Client::KubeProxy, Client::ClusterInfo].into_iter().filter_map(shared).collect();
    let mut names: BTreeSet<_> = old.cluster.domain().into_iter().chain(to.cluster.domain()).collect();
    names.extend(files.values().flat_map(facts::mapped_names).chain(shared.iter().map(|dial| split_url(&dial.url).0)));
    let names: Vec<_> = names.into_iter().collect();
    // A DaemonSet's file that waits on a bare host will run on the servers to come.
    let seen =
        balancers_among(&mut files, if members.servers.is_empty() { &to.cluster } else { &members }, &names, old, to);

    let mut found = Statement::from(Installed { hosts: Vec::new(), ..old.clone() });
    (found.cluster, found.clients, found.observed_hosts) = (members, shared, files.keys().cloned().collect());
    found.unknown_hosts = HostSet::default();
    found.objects.retain(|object| object.target != Target::Cluster || !seen.objects.is_empty());
    found.objects.extend(seen.objects.iter().cloned());
    add_hosts(&mut found, cluster, &seen, &survey);
    for group in &old.hosts {
        group.setup.labels.iter().for_each(|labels| found.add(&group.hosts, Fact::Labels(labels.clone())));
    }
    let mut found = Installed { survey: Some(survey), ..found.finish() };
    found.cluster.certificate_names = certificate_names(cluster, &found, old, to);
    let installed = if found.cluster.servers.is_empty() { bare(found, to) } else { running(found, to) };
    Surveyed { files, installed }
}

/// Corrects what the files say by the facts.
fn add_hosts(found: &mut Statement, cluster: &Cluster, seen: &Installed, survey: &Survey) {
    for group in &seen.hosts {
        let has_service = group.setup.programs.iter().any(|program| matches!(program.runner, Runner::Service { .. }));
        let parts = match has_service || group.hosts.overlaps(&survey.unsettled) {
            true => group.hosts.iter().map(HostSet::one).collect(),
            false => vec![group.hosts.clone()],
        };
        let by_role = parts.iter().chain([&found.cluster.nodes]);
        let servers = found.cluster.server_hosts();
        for (hosts, _) in HostSet::partition(by_role.chain([&servers])) {
            let host = &hosts[0];
            let Some(facts) = cluster.document.facts_of(host).map(Facts).filter(|_| group.hosts.has(host)) else {
                continue;
            };
            let mut setup = group.setup.clone();
            for program in &mut setup.programs {
                program.is_doubtful =
                    matches!(&program.runner, Runner::Service { service } if facts.has_stopped(service));
            }
            setup.names.retain(|entry| !is_name_of_host(&entry.name, &found.cluster.nodes));
            setup.clients.retain(|dial| match dial.client {
                Client::Admin => servers.has(host),
                _ => found.cluster.nodes.has(host),
            });
            setup.clients.iter_mut().for_each(|dial| dial.is_assumed = facts.is_unsettled());
            found.add_setup(&hosts, setup);
        }
    }
}

/// Such a name in `/etc/hosts` is the user's, even if a client dials it.
pub fn is_name_of_host(name: &str, hosts: &HostSet) -> bool {
    let short = name.split('.').next().unwrap_or(name);
    [name, short].iter().any(|name| hosts.binary_search_by(|host| str::cmp(host, name)).is_ok())
}

/// No server has joined, so this is a first install.
fn bare(mut found: Installed, to: &Installed) -> Installed {
    let other_hosts = found.cluster.hosts().without(&to.cluster.nodes);
    found.cluster = Members { entrance: None, certificate_names: Vec::new(), other_hosts, ..to.cluster.clone() };
    Installed { unknown_hosts: to.cluster.hosts(), clients: Vec::new(), ..found }
}

fn running(mut found: Installed, to: &Installed) -> Installed {
    found.cluster.entrance = entrance::surveyed(&found, to);
    let is_unsettled =
        found.survey.as_ref().is_some_and(|survey| survey.unsettled.overlaps(&found.cluster.server_hosts()));
    found.clients.iter_mut().for_each(|dial| dial.is_assumed = is_unsettled);
    // Where there is no balancer, the loopback address of its entrance leads nowhere.
    let has_balancer = found.cluster.front().is_some() || found.programs().any(|program| !program.is_doubtful);
    let direct = found.cluster.servers.iter().find_map(ApiServer::url).filter(|_| !has_balancer);
    for dial in assumed_clients(&found, to) {
        if found.dial(dial.client).is_none() {
            let is_loopback = split_url(&dial.url).0 == "127.0.0.1";
            found.clients.push(Dial { url: direct.clone().filter(|_| is_loopback).unwrap_or(dial.url), ..dial });
        }
    }
    with_usual_clients(found)
}

/// Of the names that are wanted, those that every server's certificate has.
fn certificate_names(cluster: &Cluster, found: &Installed, old: &Installed, to: &Installed) -> Vec<String> {
    let dials = || found.clients.iter().chain(found.hosts.iter().flat_map(|group| &group.setup.clients));
    let has_name = |server: &ApiServer, name: &String| {
        let Some(names) = cluster.document.facts_of(&server.host).and_then(|facts| Facts(facts).certificate_names())
        else {
            // A plan writes the file of names only after the certificates are reissued.
            let names_file = cluster.distribution.certificate_names_file();
            let [own, wanted] = [found, to].map(|side| side.setup_of(&server.host).file(&names_file));
            return (own.is_some() && own == wanted && cluster.is_kubeadm())
                || old.cluster.certificate_names.contains(name) && old.cluster.entrance.is_some()
                || dials().any(|dial| split_url(&dial.url).0 == name);
        };
        let wildcard = name.split_once('.').map(|(_, rest)| format!("*.{rest}").to_lowercase());
        names.contains(&name.to_lowercase()) || wildcard.is_some_and(|wildcard| names.contains(&wildcard))
    };
    let names = to.cluster.certificate_names.iter();
    names.filter(|name| found.cluster.servers.iter().all(|server| has_name(server, name))).cloned().collect()
}

impl Hosts<'_, '_> {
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
        let pod = format!("{}/kube-apiserver.yaml", distribution.static_pod_dir);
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

    fn members(&self) -> Members {
        let all = self.all().without(&self.cluster.document.skipped_hosts());
        let nodes = all.filter(|host| self.is_joined(host));
        let servers = nodes.iter().filter(|host| self.is_server(host)).filter_map(|host| self.server(host)).collect();
        Members { other_hosts: all.without(&nodes), nodes, servers, ..self.stated.clone() }
    }

    fn survey(&self, to: &Installed) -> Survey {
        let (document, skipped) = (self.cluster.document, self.cluster.document.skipped_hosts());
        let is_absent = |host: &HostName| self.cluster.host(host).is_none_or(|host| host.state == State::Absent);
        let is_gone = |host: &HostName| match self.files.contains_key(host) {
            true => !self.is_joined(host),
            false => skipped.has(host) && is_absent(host),
        };
        let is_server = |host: &&HostName| self.stated.server(host).or(to.cluster.server(host)).is_some();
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
