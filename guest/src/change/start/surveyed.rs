//! The state that a survey of the hosts shows. Unlike files that somebody has copied, it is whole: what it does not show
//! is not there. So it needs no old input, which only adds what no host can tell.

use super::census::{Census, is_name_of_host};
use super::observed::{assumed_clients, balancers_among};
use super::places::stands_for_dns;
use super::{entrance, with_usual_clients};
use crate::model::Cluster;
use crate::observe::facts::{self, Facts};
use crate::observe::{self, HostFiles};
use crate::order::IntoOrdered;
use crate::state::installed::{Client, Dial, HostGroup, OwnedObject, Runner};
use crate::state::{ApiServer, Fact, Installed, Members, Statement, Target};
use crate::values::{HostSet, split_url};

pub struct Surveyed<'a> {
    /// Without those of proxies that have nothing to do with the API.
    pub files: HostFiles<'a>,
    pub installed: Installed,
}

pub fn surveyed<'a>(cluster: &Cluster<'a>, old: Option<&Installed>, to: &Installed) -> Surveyed<'a> {
    let observed = cluster.document.observed_files().into_iter().flatten();
    let mut files: HostFiles = observed.map(|(host, files)| (host.clone(), observe::texts(files))).into_map();
    let all_facts = || cluster.document.surveyed_hosts().map(|(_, facts)| Facts(facts));
    let nothing = Installed { cluster: Members { entrance: None, ..to.cluster.clone() }, ..Installed::default() };
    let old = old.unwrap_or(&nothing);
    let listed_nodes = all_facts().flat_map(Facts::nodes).into_set();
    let census = Census { cluster, files: &files, stated: &old.cluster, to: &to.cluster, listed_nodes };
    let (members, survey) = (census.members(), census.survey());

    let shared = |client| all_facts().find_map(|facts| facts.dial(client)).filter(|_| to.dial(client).is_some());
    let shared: Vec<_> = [Client::KubeProxy, Client::ClusterInfo].into_iter().filter_map(shared).collect();
    let mut names = old.cluster.domain().into_iter().chain(to.cluster.domain()).into_set();
    names.extend(files.values().flat_map(facts::mapped_names).chain(shared.iter().map(|dial| split_url(&dial.url).0)));
    let names: Vec<_> = names.into_iter().collect();
    // A DaemonSet's file that waits on a bare host will run on the servers to come.
    let seen = balancers_among(
        cluster,
        &mut files,
        if members.servers.is_empty() { &to.cluster } else { &members },
        &names,
        old,
        to,
    );

    let mut found = Statement::from(Installed { hosts: Vec::new(), ..old.clone() });
    (found.cluster, found.clients, found.observed_hosts) = (members, shared, files.keys().cloned().collect());
    found.unknown_hosts = HostSet::default();
    found.objects.retain(|object| object.target != Target::Cluster || !seen.objects.is_empty());
    found.objects.extend(seen.objects.iter().cloned());
    add_hosts(&mut found, cluster, &seen, &files, to);
    for group in &old.hosts {
        group.setup.labels.iter().for_each(|labels| found.add(&group.hosts, Fact::Labels(labels.clone())));
    }
    let mut found = Installed { survey: Some(survey), ..found.finish() };
    found.cluster.certificate_names = certificate_names(cluster, &found, old, to);
    let installed = if found.cluster.servers.is_empty() { bare(found, to) } else { running(found, to) };
    Surveyed { files, installed }
}

/// Corrects what the files say by the facts.
fn add_hosts(found: &mut Statement, cluster: &Cluster, seen: &Installed, files: &HostFiles, to: &Installed) {
    for (host, facts) in cluster.document.surveyed_hosts() {
        let (facts, members, mut setup) = (Facts(facts), &found.cluster, seen.setup_of(host).clone());
        for program in &mut setup.programs {
            program.is_doubtful = matches!(&program.runner, Runner::Service { service } if facts.has_stopped(service));
        }
        setup.names.retain(|entry| {
            !is_name_of_host(&entry.name, &members.nodes) && !stands_for_dns(entry, files.get(host), seen, to)
        });
        setup.clients.retain(|dial| match dial.client {
            Client::Admin => members.server(host).is_some(),
            _ => members.nodes.has(host),
        });
        setup.clients.iter_mut().for_each(|dial| dial.is_assumed = facts.is_unsettled());
        found.add_setup(&HostSet::one(host), setup);
    }
}

/// No server has joined, so this is a first install.
fn bare(mut found: Installed, to: &Installed) -> Installed {
    // No pod runs yet, so one that an earlier plan left for the cluster's start is written again.
    for HostGroup { hosts, setup } in &mut found.hosts {
        let is_wanted_pod = |path: &str| to.setup_of(&hosts[0]).programs.iter().any(|new| new.manifest() == Some(path));
        setup.programs.retain(|program| !program.manifest().is_some_and(is_wanted_pod));
        setup.files.retain(|file| !is_wanted_pod(&file.path));
    }
    let other_hosts = found.cluster.hosts().without(&to.cluster.nodes);
    found.cluster = Members { entrance: None, certificate_names: Vec::new(), other_hosts, ..to.cluster.clone() };
    Installed { unknown_hosts: to.cluster.hosts(), clients: Vec::new(), ..found }
}

fn running(mut found: Installed, to: &Installed) -> Installed {
    found.cluster.entrance = entrance::surveyed(&found, to);
    // No host shows a front's objects. Where the clients dial the wanted front, they are there, in some version.
    let is_wanted = found.cluster.front().zip(to.cluster.front()).is_some_and(|(old, new)| old.is_same_place(new));
    if is_wanted && found.objects.is_empty() {
        let objects = to.objects.iter().filter(|new| new.target == Target::ManagementCluster);
        found.objects = objects.map(|new| OwnedObject { sha256: None, ..new.clone() }).collect();
    }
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
