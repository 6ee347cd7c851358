//! The `installed` of a saved response. Its programs are read from the artifacts, since it leaves their passwords out.

use crate::order::{IntoOrdered, Order};
use crate::state::installed::{Dial, HostLabels, HostsEntry, Listener, OwnedObject, Server};
use crate::state::{ApiServer, Artifact, Entrance, Fact, Installed, Kind, Members, ObjectRef, Purpose, Target};
use crate::syntax::Node;
use crate::values::HostSet;

/// Nothing if a part is missing or damaged.
pub fn read(stated: &Node, artifacts: &[Artifact]) -> Option<Installed> {
    let groups = stated.get("hosts").items();
    let has_daemon_set =
        |group: &&Node| group.get("programs").items().iter().any(|program| program.get("runner").is("daemon-set"));
    let holders = HostSet::union_of(
        &groups.iter().filter(has_daemon_set).map(|group| names(group.get("hosts"))).collect::<Vec<_>>(),
    );
    let versions: Vec<_> = groups
        .iter()
        .flat_map(|group| group.get("files").items())
        .filter_map(|file| file.get("sha256").str())
        .collect();
    let is_installed = |artifact: &&Artifact| {
        artifact.purpose != Purpose::BootstrapPod
            && (artifact.kind != Kind::File || versions.contains(&&*artifact.sha256))
    };

    let mut installed = super::artifacts(artifacts.iter().filter(is_installed), &holders);
    installed.cluster = members(stated.get("cluster"))?;
    for group in groups {
        let facts = [
            all(group.get("names"), |entry| {
                Some(Fact::Name(HostsEntry {
                    name: entry.get("name").parsed()?,
                    address: entry.get("address").parsed()?,
                }))
            })?,
            all(group.get("clients"), |client| dial(client).map(Fact::Client))?,
            all(group.get("labels"), |set| labels(set).map(Fact::Labels))?,
        ];
        let hosts = names(group.get("hosts"));
        facts.into_iter().flatten().for_each(|fact| installed.add(&hosts, fact));
    }
    installed.clients = all(stated.get("clients"), dial)?;
    if let Some(object) = stated.get("objects").items().iter().find(|object| object.get("target").is("provider")) {
        let text = |key| object.get(key).parsed::<String>();
        let reference = ObjectRef::new(&text("apiVersion")?, &text("kind")?, None, &text("name")?);
        installed.objects.push(OwnedObject {
            sha256: text("sha256"),
            url: text("url"),
            listing: text("listing"),
            ..OwnedObject::new(Target::Provider, reference)
        });
        installed.listeners = all(stated.get("listeners"), listener)?;
    }
    Some(installed.finish())
}

fn all<T>(list: &Node, read: impl Fn(&Node) -> Option<T>) -> Option<Vec<T>> {
    list.items().iter().map(read).collect()
}

fn names(list: &Node) -> HostSet {
    list.items().iter().filter_map(Node::parsed).collect()
}

fn members(cluster: &Node) -> Option<Members> {
    let server = |server: &Node| {
        Some(ApiServer {
            host: server.get("host").parsed()?,
            address: server.get("address").parsed(),
            bind_address: server.get("bindAddress").parsed(),
            port: server.get("port").parsed()?,
            draining: server.get("draining").is_true(),
        })
    };
    let (entrance, mut servers) = (cluster.get("entrance"), all(cluster.get("servers"), server)?);
    servers.order_by(|left, right| left.host.cmp(&right.host));
    Some(Members {
        distribution: cluster.get("distribution").parsed()?,
        nodes: names(cluster.get("nodes")),
        other_hosts: names(cluster.get("otherHosts")),
        servers,
        entrance: Some(Entrance {
            kind: entrance.get("kind").parsed()?,
            domain: entrance.get("domain").parsed(),
            address: entrance.get("address").parsed(),
            port: entrance.get("port").parsed()?,
            url: entrance.get("url").parsed(),
            local_proxy_port: entrance.get("localProxyPort").parsed(),
        }),
        certificate_names: all(cluster.get("certificateNames"), |name| name.parsed())?,
    })
}

fn dial(dial: &Node) -> Option<Dial> {
    Some(Dial {
        address: dial.get("address").parsed(),
        ..Dial::new(dial.get("client").parsed()?, dial.get("url").str()?)
    })
}

fn labels(set: &Node) -> Option<HostLabels> {
    let text = |key| set.get(key).parsed();
    let labels = set.get("labels").entries().iter().map(|label| Some((label.key.to_string(), label.node.parsed()?)));
    Some(HostLabels {
        api_version: text("apiVersion")?,
        kind: text("kind")?,
        namespace: text("namespace")?,
        name: text("name"),
        labels: labels.collect::<Option<Vec<_>>>()?.into_iter().into_map(),
    })
}

/// A provider's, whose servers are chosen by a tag.
fn listener(listener: &Node) -> Option<Listener> {
    let port = listener.get("port").parsed()?;
    let server =
        |server: &Node| Some(Server::tagged(server.get("tag").str()?, server.get("port").parsed().unwrap_or(port)));
    Some(Listener {
        last_port: listener.get("lastPort").parsed(),
        ..Listener::new(port, Vec::new(), all(listener.get("servers"), server)?)
    })
}
