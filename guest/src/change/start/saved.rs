//! A response that `render` gave earlier, perhaps in another release, as the state before a change.

use std::net::IpAddr;

use super::{Old, assume_like_peers};
use crate::balancers::{Type, digitalocean};
use crate::model::{API_PORT, Entry};
use crate::observe::Saved;
use crate::state::installed::{Client, Dial, OwnedObject, Program};
use crate::state::{ApiServer, Entrance, Installed, Members, Purpose, Statement, Target};
use crate::syntax::Node;
use crate::values::{HostSet, split_url};

/// What is wrong with a response that does not hold a whole state.
pub type Lack = &'static str;

/// A response that does not tell who is in the cluster takes that from `new`.
pub fn saved(response: &Node, new: &Members) -> Result<Old, Lack> {
    let whole = Saved::read(response).zip(response.get("balancer").parsed::<Type>());
    let (Saved { installed, artifacts, servers }, kind) = whole.ok_or("holds no rendering")?;
    let is_stated = response.entry("installed").is_some();
    let lacks = [
        (response.entry("changed").is_some(), "is that of a `diff`, which holds only what differs"),
        (!response.at("installed.onlyHost").is_blank(), "holds one host's part alone"),
        (
            !is_stated && artifacts.is_empty() && kind != Type::External,
            "is that of a `check`, which holds no rendering",
        ),
        (!is_stated && is_one_hosts_part(&installed, &servers, kind.entry()), "holds one host's part alone"),
    ];
    if let Some((_, lack)) = lacks.into_iter().find(|(applies, _)| *applies) {
        return Err(lack);
    }
    let cert_names: Vec<String> = response.at("endpoint.certSANs").items().iter().filter_map(Node::parsed).collect();
    let mut installed =
        if is_stated { installed } else { with_members(installed, response, kind.entry(), &servers, new, &cert_names) };

    // A balancer that was yet to be made, or whose id the release did not note, is found by listing.
    let is_pending = response.get("plan").items().iter().any(|step| step.get("for").is("render-again"));
    if kind.entry() == Entry::Provider
        && (is_pending || !is_stated)
        && installed.objects.iter().all(|object| object.url.is_none())
    {
        let request = artifacts
            .iter()
            .find(|artifact| artifact.purpose == Purpose::ProviderRequest)
            .map(|request| request.sha256.clone());
        let known = installed.objects.pop().filter(|object| object.target == Target::Provider);
        let name = known.as_ref().map_or("", |known| &known.object.name);
        installed.objects.push(OwnedObject {
            sha256: known.as_ref().and_then(|known| known.sha256.clone()).or(request),
            ..digitalocean::unlisted(name)
        });
    }
    Ok(Old { installed, artifacts, cert_names })
}

/// The released version did not mark such a response.
fn is_one_hosts_part(installed: &Installed, servers: &HostSet, entry: Entry) -> bool {
    let backends =
        installed.programs().flat_map(|program| &program.listeners).map(|listener| listener.servers.len()).max();
    match entry {
        Entry::NodePort => installed.objects.is_empty(),
        _ if entry.is_on_hosts() => servers.is_empty() || backends.is_some_and(|backends| backends > servers.len()),
        _ => false,
    }
}

fn with_members(
    read: Installed,
    response: &Node,
    kind: Entry,
    servers: &HostSet,
    new: &Members,
    cert_names: &[String],
) -> Installed {
    let url = response.at("endpoint.url").str();
    let with_kubelet =
        read.hosts.iter().filter(|group| group.setup.dial(Client::Kubelet).is_some()).map(|group| group.hosts.clone());
    let named = HostSet::union_of(
        &read.hosts.iter().map(|group| group.hosts.clone()).chain([servers.clone()]).collect::<Vec<_>>(),
    );
    // Off the hosts, it names only the servers. With one host in all, it may also be that host's part alone.
    let is_unsure = kind.is_on_hosts() && named.len() == 1;
    let servers = if servers.is_empty() || is_unsure { servers.union(&new.server_hosts()) } else { servers.clone() };
    let nodes = match kind.is_on_hosts() && !is_unsure {
        true => HostSet::union_of(&with_kubelet.chain([servers.clone()]).collect::<Vec<_>>()),
        false => new.nodes.without(&new.server_hosts()).union(&servers),
    };

    let backends = || {
        read.programs()
            .flat_map(|program| &program.listeners)
            .chain(&read.listeners)
            .flat_map(|listener| &listener.servers)
    };
    let server = |host: &_| {
        let like_new = new.server(host).cloned().or_else(|| {
            Some(ApiServer { host: host.clone(), address: None, bind_address: None, ..new.servers.first()?.clone() })
        })?;
        let is_drained = backends()
            .any(|backend| backend.draining && backend.address == like_new.address.map(|address| address.to_string()));
        let has_lost_vip = kind == Entry::Vip
            && backends().next().is_none()
            && !is_unsure
            && read.on(host).is_none_or(|setup| setup.programs.is_empty());
        Some(ApiServer { draining: is_drained || has_lost_vip, ..like_new })
    };
    let dialled = url
        .into_iter()
        .map(|url| split_url(url).0)
        .chain(read.hosts.iter().flat_map(|group| &group.setup.names).map(|entry| &*entry.name));
    let entrance = Entrance {
        kind,
        domain: dialled.into_iter().find(|host| host.parse::<IpAddr>().is_err()).map(String::from),
        address: response.at("endpoint.address").parsed().filter(|_| kind != Entry::LocalProxy),
        port: url
            .map(|url| split_url(url).1)
            .or(new.entrance.as_ref().map(|entrance| entrance.port))
            .unwrap_or(API_PORT),
        url: url.map(String::from),
        local_proxy_port: None,
    };
    let other_hosts = named
        .without(&nodes)
        .union(&new.other_hosts.filter(|_| !read.programs().any(|program: &Program| !program.listeners.is_empty())));
    let cluster = Members {
        distribution: new.distribution,
        servers: servers.iter().filter_map(server).collect(),
        entrance: Some(entrance),
        certificate_names: cert_names.to_vec(),
        other_hosts: other_hosts.without(&nodes),
        nodes,
    };
    let read = Installed { cluster, ..read };
    let mut installed = Statement::from(read.clone());
    if is_unsure {
        installed.unknown_hosts = read.cluster.hosts().without(&named);
        assume_like_peers(&read, &installed.unknown_hosts.clone(), &mut installed);
    }
    if let Some(url) =
        url.filter(|_| new.is_kubeadm() && read.dial(Client::KubeProxy).is_none() && (is_unsure || !kind.is_on_hosts()))
    {
        installed.clients.push(Dial::new(Client::KubeProxy, url));
    }
    installed.finish()
}
