//! What `kubectl get nodes` prints, as a file or as `observed.nodes`.

mod object;
mod rules;
mod table;

use std::collections::HashSet;

use object::{ClusterNode, all_in};

use crate::findings::Findings;
use crate::model::Distribution;
use crate::model::{Cluster, Host, names_of};
use crate::order::Order;
use crate::read::fields::{role_list, section, word};
use crate::read::format::{Advice, Format};
use crate::read::inputs::Inputs;
use crate::syntax::{Node, Span};
use crate::values::HostSet;
use crate::values::Version;
use rules::unready_node;

const ADVICE: &[Advice] = &[
    ("no-control-plane", "hosts", "List all nodes: a server has the label `node-role.kubernetes.io/control-plane`."),
    (
        "missing-static-assignment",
        "address",
        "List the nodes with `-o wide` or `-o yaml`, so that each has its `InternalIP`.",
    ),
];

pub const FORMAT: Format = Format {
    name: "`kubectl get nodes`",
    kinds: &[object::NODE],
    lists_hosts: true,
    rules: Some(&rules::RULES),
    advice: ADVICE,
    read,
};

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let documents = inputs.take_documents(|_, document| object::holds_nodes(document));
    let in_files = documents.chunk_by(|(left, _), (right, _)| left.span == right.span);
    let mut files: Vec<Vec<_>> =
        in_files.map(|file| file.iter().flat_map(|(_, node)| all_in(node)).collect()).collect();
    for source in inputs.take_texts(|source| table::is_table(source.text)) {
        files.extend(inputs.parsed(&source, table::parse(&source)));
    }
    Vec::from_iter(document(merge_by_name(files), findings))
}

/// A later file's node replaces an earlier file's. A name that one file has twice stays twice, to be reported.
fn merge_by_name(mut files: Vec<Vec<ClusterNode>>) -> Vec<ClusterNode> {
    files.order_by_key(|file| file.first().map(|node| node.name.span));
    let mut later = HashSet::new();
    for file in files.iter_mut().rev() {
        file.retain(|node| node.name.str().is_none_or(|name| !later.contains(name)));
        later.extend(file.iter().filter_map(|node| node.name.str()).map(str::to_owned));
    }
    files.into_iter().flatten().collect()
}

/// The observed nodes as a partial document, if the input lists no hosts of its own.
pub fn stand_in<'a>(tree: &Node<'a>, findings: &mut Findings) -> Option<Node<'a>> {
    tree.get("hosts").one_or_more().is_empty().then(|| document(all_in(tree.at("observed.nodes")), findings))?
}

fn document<'a>(nodes: Vec<ClusterNode<'a>>, findings: &mut Findings) -> Option<Node<'a>> {
    let span = nodes.first()?.name.span;
    let servers = || nodes.iter().filter(|node| node.is_control_plane());
    unready_node::check(&nodes, findings);
    // During an upgrade, the output must suit the oldest server.
    let versions = servers().filter_map(|node| Some((node.version.parsed::<Version>()?, &node.version)));
    let oldest = versions.min_by_key(|(_, text)| text.str().map(minor_version)).map(|(_, text)| text.clone());
    let version = oldest.unwrap_or_default();
    let distribution = version.parsed().as_ref().and_then(Distribution::of).map(|known| word(known.word()));
    let cluster = [("distribution", distribution.unwrap_or_default()), ("kubernetesVersion", version)];
    let hosts = Node::list(nodes.into_iter().map(host), span);
    Some(Node::map([("cluster", section(cluster, Span::NONE)), ("hosts", hosts)], span))
}

fn minor_version(version: &str) -> Option<u32> {
    version.split('.').nth(1)?.parse().ok()
}

fn host(node: ClusterNode) -> Node {
    let in_family = |is_ipv6| {
        let is_wanted = |address: &&Node| address.str().is_some_and(|text| text.contains(':') == is_ipv6);
        node.internal.iter().find(is_wanted).cloned()
    };
    let (address, address6) = match (in_family(false), in_family(true)) {
        (None, None) => (node.external.first().cloned(), None),
        (None, only) => (only, None),
        both => both,
    };
    let span = node.name.span;
    let fields = [
        ("name", node.name),
        ("roles", role_list(node.roles)),
        ("address", address.unwrap_or_default()),
        ("address6", address6.unwrap_or_default()),
        ("labels", node.labels),
    ];
    Node::map(fields, span)
}

/// The control-plane hosts that the observed nodes include, by name or by address.
pub fn registered_servers(cluster: &Cluster) -> HostSet {
    let Some(listing) = cluster.document.observed.as_ref().and_then(|observed| observed.nodes) else {
        return HostSet::default();
    };
    let mut nodes = all_in(listing.0);
    nodes.retain(|node| node.is_control_plane());
    let is_it = |host: &Host, node: &ClusterNode| {
        node.name.is(host.name)
            || node.internal.iter().any(|address| address.parsed().is_some_and(|address| host.owns(address)))
    };
    names_of(cluster.control_planes().filter(|host| nodes.iter().any(|node| is_it(host, node))))
}
