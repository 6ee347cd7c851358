//! What each file of a repository is, by reading it alone.

use std::collections::BTreeSet;
use std::net::IpAddr;

use crate::audit::{Subject, Wanted};
use crate::document::is_server;
use crate::findings::Findings;
use crate::order::Order;
use crate::read::inputs::{Inputs, is_named_as_data};
use crate::read::inventory::{self, VariableFile};
use crate::read::layer::Layer;
use crate::read::{formats, running};
use crate::syntax::{Source, offset_in};
use crate::values::HostAddress;

/// The format of fairlead's own files.
const DOCUMENT: &str = "fairlead";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It describes a cluster, or was meant to.
    Cluster,
    /// It adds to a description.
    Part,
    Policy,
    /// Ansible's, for the inventories under this many of its folders.
    Variables(usize),
    Running,
    /// In no known format. A cluster may still need it, as a Secret or an include.
    Other,
    Unparsed,
}

pub struct File<'a> {
    /// A whole file, or one of its documents.
    pub source: Source<'a>,
    pub name: String,
    pub folder: Vec<&'a str>,
    pub kind: Kind,
    pub format: &'static str,
    pub has_balancer: bool,
    /// Whether it states a balancer and says whose it is, unlike a file that only changes the type.
    pub is_identified: bool,
    pub is_inventory: bool,
    /// The names and addresses of its API servers.
    pub servers: BTreeSet<String>,
    pub vips: BTreeSet<String>,
}

impl File<'_> {
    /// The path of its folder at a depth, as it was given. At the top, that of the file itself.
    pub fn folder_name(&self, depth: usize) -> String {
        let end = |part: &&str| offset_in(self.source.name, part) + part.len();
        self.source.name[..self.folder[..depth].last().map_or(self.source.name.len(), end)].into()
    }

    /// Whether it is a document that needs no other file to choose its balancer.
    pub fn is_complete(&self) -> bool {
        self.has_balancer && self.format == DOCUMENT
    }

    pub fn stem(&self) -> &str {
        let name = self.source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

pub fn classify<'a>(sources: &[Source<'a>]) -> Vec<File<'a>> {
    let mut variables: Vec<_> = sources.iter().filter_map(|it| Some((VariableFile::of(it.name)?.root, *it))).collect();
    variables.order_by(|left, right| left.0.cmp(&right.0));
    let mut files = Vec::new();
    for &source in sources {
        if let Some(place) = VariableFile::of(source.name) {
            files.push(File { kind: Kind::Variables(place.root.len()), ..blank(source) });
            continue;
        }
        let (mut file, clusters) = read(source, &[]);
        // Only their variables tell some playbooks' inventories from any other.
        if file.is_inventory && file.kind == Kind::Other {
            let beside = |depth| {
                let start = variables.partition_point(|(root, _)| **root < file.folder[..depth]);
                variables[start..]
                    .iter()
                    .take_while(|(root, _)| *root == file.folder[..depth])
                    .map(|(_, it)| *it)
                    .collect::<Vec<_>>()
            };
            let own: Vec<_> = (0..=file.folder.len()).flat_map(beside).take(MOST_VARIABLE_FILES).collect();
            file = read(source, &own).0;
        }
        let documents = if clusters > 1 { documents(source) } else { Vec::new() };
        if documents.len() < 2 {
            files.push(file);
            continue;
        }
        for (number, document) in (1..).zip(documents) {
            files.push(File { name: format!("{}#{number}", source.name), ..read(document, &[]).0 });
        }
    }
    files
}

/// Enough to tell a playbook by.
const MOST_VARIABLE_FILES: usize = 32;

fn blank(source: Source) -> File {
    File {
        source,
        name: source.name.into(),
        folder: inventory::folder(source.name),
        kind: Kind::Other,
        format: DOCUMENT,
        has_balancer: false,
        is_identified: false,
        is_inventory: false,
        servers: BTreeSet::new(),
        vips: BTreeSet::new(),
    }
}

/// Also gives the number of clusters that it seems to hold.
fn read<'a>(source: Source<'a>, beside: &[Source<'a>]) -> (File<'a>, usize) {
    let mut sources: Vec<_> = beside.iter().copied().chain([source]).collect();
    sources.order_by_key(|source| source.span);
    let mut inputs = Inputs::new(sources.into_iter(), false);
    let mut file = File { is_inventory: !inventory::group_names(&inputs).is_empty(), ..blank(source) };
    let (layers, imports) = formats::read_all(&mut inputs, &mut Findings::default());
    let is_refused = inputs.has_refusals();
    let states_balancer = |layer: &&Layer| !layer.tree.at("cluster.balancer.type").is_blank();
    let servers = |layer: &Layer| layer.tree.get("hosts").items().iter().filter(|host| is_server(host)).count();
    // One host alone may be added to another file's, and so may any number of BareMetalHosts.
    let is_whole = |layer: &&Layer| match (servers(layer), imports.first()) {
        (0, _) => false,
        (_, Some(import)) => import.format != "SIP" || states_balancer(layer),
        (number, None) => number > 1 || layer.tree.get("cluster").is_map(),
    };
    let clusters = layers.iter().filter(|layer| is_whole(layer) || states_balancer(layer)).count();
    file.format = imports.first().map_or(DOCUMENT, |import| import.format);
    file.has_balancer = layers.iter().any(|layer| states_balancer(&layer));
    let names = ["hosts", "cluster.name", "cluster.balancer.name"];
    let says_whose = |layer: &Layer| layer.metadata.is_map() || !layer.tree.first_of(&names).is_blank();
    file.is_identified = layers.iter().filter(states_balancer).any(says_whose);
    for host in layers.iter().flat_map(|layer| layer.tree.get("hosts").items()).filter(|host| is_server(host)) {
        let address = host.get("address").parsed::<HostAddress>().map(|address| address.ip.to_string());
        file.servers.extend(host.get("name").str().map(str::to_lowercase).into_iter().chain(address));
    }
    file.vips
        .extend(layers.iter().filter_map(|layer| layer.tree.at("cluster.endpoint.address").str()).map(String::from));
    let is_policy = |layer: &Layer| layer.tree.entries().iter().all(|entry| entry.key == "policy");
    file.kind = if is_refused || layers.iter().any(|layer| is_whole(&layer)) {
        Kind::Cluster
    } else if !layers.is_empty() {
        if layers.iter().all(is_policy) { Kind::Policy } else { Kind::Part }
    } else {
        without_description(&mut file, &mut inputs)
    };
    (file, if is_refused { usize::MAX } else { clusters })
}

fn without_description(file: &mut File, inputs: &mut Inputs) -> Kind {
    let running = running::take(inputs, true);
    let subject = Subject::new(&running, &Wanted::default(), None);
    let backends = subject.apis.iter().chain(subject.ambiguous.iter().flatten()).flat_map(|api| &api.backends);
    file.servers.extend(backends.filter(|backend| !backend.is_own_host()).map(|backend| backend.host.clone()));
    let of_pods = subject.kube_vips().filter_map(|pod| pod.vip());
    file.vips.extend(subject.vips().iter().map(|vip| vip.address.ip).chain(of_pods).map(|vip| vip.to_string()));
    let bound = subject.apis.iter().flat_map(|api| &api.sockets).filter_map(|it| it.address.parse::<IpAddr>().ok());
    file.vips.extend(bound.filter(|ip| !ip.is_unspecified() && !ip.is_loopback()).map(|ip| ip.to_string()));
    let is_for_api = !file.servers.is_empty() || !subject.instances.is_empty() || subject.kube_vips().next().is_some();
    let is_unparsed = inputs.is_unparsed() && is_named_as_data(&file.source);
    match () {
        _ if running::is_cluster_api(file.source.text) && (is_for_api || inputs.has_refusals()) => Kind::Cluster,
        _ if is_for_api || inputs.has_refusals() => Kind::Running,
        _ if is_unparsed && was_meant_as_cluster(file.source.text) => Kind::Cluster,
        _ if is_unparsed => Kind::Unparsed,
        _ => Kind::Other,
    }
}

/// A repository also has YAML that is not meant to parse, such as a chart's templates.
fn was_meant_as_cluster(text: &str) -> bool {
    const MARKS: [&str; 8] = [
        "fairlead.dev/v",
        "kubekey.kubesphere.io/",
        "kops.k8s.io/",
        "SIPCluster",
        "kube_control_plane:",
        "rke2_servers:",
        "k3s_cluster:",
        "\"cluster\":",
    ];
    text.lines().any(|line| line.starts_with("cluster:")) || MARKS.iter().any(|mark| text.contains(mark))
}

/// A file's YAML documents. A line that starts with three dashes ends one, even in the middle of a value.
fn documents(source: Source) -> Vec<Source> {
    let is_border = |at: &usize| source.text[at + 4..].chars().next().is_none_or(char::is_whitespace);
    let borders = source.text.match_indices("\n---").map(|(at, _)| at).filter(is_border).map(|at| at + 1);
    let starts: Vec<_> = [0].into_iter().chain(borders).chain([source.text.len()]).collect();
    let part = |ends: &[usize]| Source {
        text: &source.text[ends[0]..ends[1]],
        span: source.span.slice(ends[0], ends[1]),
        ..source
    };
    let has_content =
        |part: &Source| part.text.lines().any(|line| line.contains(':') && !line.trim_start().starts_with('#'));
    starts.windows(2).map(part).filter(has_content).collect()
}
