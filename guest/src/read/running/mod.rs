//! The files of a balancer that already runs: configs of haproxy, keepalived and nginx, and kube-vip's manifests.

mod configs;
mod document;
mod kube_vip;
mod listeners;
mod objects;
mod placeholders;
mod recognise;

pub use kube_vip::cluster as kube_vip_as_cluster;
pub use objects::{is_cluster_api, is_of_cluster_api};
pub use placeholders::next_variable;

use super::inputs::Inputs;
use super::own_places::OwnPlaces;
use super::rules::ignored_setting;
use super::{merge, set};
use crate::audit::rules::unfilled_template;
use crate::audit::{Running, Subject, Wanted};
use crate::document::Asset;
use crate::findings::Findings;
use crate::findings::input::limit_exceeded;
use crate::limits;
use crate::model::Cluster;
use crate::request::{Op, Options};
use crate::syntax::{Embedded, Entry, Node, Source};
use configs::Text;
use objects::Found;

pub const NAMES: &str = "a config of haproxy, keepalived or nginx, a manifest with kube-vip";

/// A rule's code, how the path of its finding ends, and its help where these files are all that is given.
pub const ADVICE: [(&str, &str, &str); 3] = [
    (
        "no-control-plane",
        "",
        "These files name no API server. Give the cluster's hosts too: an inventory, or what `kubectl get nodes -o yaml` prints.",
    ),
    (
        "port-conflict",
        "endpoint.port",
        "So the balancer runs on other hosts, which these files do not name. Add them to `hosts`, with the role `balancer`.",
    ),
    (
        "missing-static-assignment",
        "address",
        "The proxy knows it by name. Add its `address` to the document, or give the cluster's hosts too.",
    ),
];

/// A running balancer, and how it stands to the rest of the input.
pub struct Given {
    pub running: Running,
    pub wanted: Wanted,
    /// Whether other files describe the cluster.
    pub is_described: bool,
    /// Of the other files' hosts, behind this balancer's own.
    pub(super) places: OwnPlaces,
}

impl Given {
    pub fn subject<'r>(&'r self, cluster: &'r Cluster) -> Subject<'r> {
        Subject::new(&self.running, &self.wanted, (self.is_described && !cluster.hosts.is_empty()).then_some(cluster))
    }
}

/// Takes its files from what the other formats have left.
pub fn take(inputs: &mut Inputs, is_described: bool) -> Running {
    let mut found = Found::default();
    // A repository may keep the templates of its hosts' files beside the cluster's description.
    let may_pass = |source: &Source| is_described && source.from_folder;
    let is_config = |source: &Source| match recognise::program(source.text) {
        Some(program) => !may_pass(source) || placeholders::in_config(program, source.text).is_none(),
        None => false,
    };
    for source in inputs.take_texts(is_config) {
        let text = Text::new(source.name, source.text.into(), Embedded::file(&source), source.span);
        found.add_config(&source, text, true);
    }
    for (source, object) in inputs.take_documents(objects::has_balancer) {
        objects::read(&source, &object, &mut found);
    }
    let is_manifest =
        |source: &Source| objects::is_unfilled(source.text) && (!may_pass(source) || is_cluster_api(source.text));
    for source in inputs.take_texts(is_manifest) {
        let result = objects::read_unfilled(&source, &mut inputs.budget, &mut found);
        inputs.parsed(&source, result);
    }
    for (source, span) in found.templates.iter().filter(|(source, _)| !may_pass(source)) {
        inputs.refuse(unfilled_template::finding(source.name, *span));
    }
    let mut running = Running { kube_vips: found.kube_vips, ..Running::default() };
    let parts = found.texts.iter().filter(|text| text.program.is_some()).count() + running.kube_vips.len();
    if parts > limits::AUDITED_PARTS {
        let message = format!("there are {parts} configs and pods to audit; the limit is {}", limits::AUDITED_PARTS);
        inputs.refuse(limit_exceeded::RULE.finding("", message, "Give one cluster's files, or use `--fleet`."));
        return Running::default();
    }
    mark_switched_kubeconfigs(inputs, &mut running);
    configs::read(found.texts, inputs, &mut running);
    running
}

pub fn describes_cluster(tree: &Node) -> bool {
    !tree.get("hosts").items().is_empty() || !tree.at("cluster.balancer.type").is_blank()
}

/// Lays the merged input over the running balancer as a document, unless that input chooses a balancer itself.
pub fn adopt<'a>(
    running: Running,
    is_named: bool,
    tree: &mut Node<'a>,
    assignments: &[&'a Entry<'a>],
    options: &Options,
    findings: &mut Findings,
) -> Option<Given> {
    if running.is_empty() {
        return None;
    }
    let (is_described, only_checks) = (describes_cluster(tree), options.op == Some(Op::Check));
    let mut stated = tree.clone();
    assignments.iter().for_each(|assignment| set::apply(&mut stated, assignment, &mut Findings::default()));
    let mut given = Given { wanted: Wanted::of(&stated), running, is_described, places: OwnPlaces::default() };
    if is_described && (only_checks || !stated.at("cluster.balancer.type").is_blank()) {
        // What merely lies in a folder beside a whole description does not bear on its rendering.
        return (only_checks || is_named).then_some(given);
    }
    let (subject, mut remarks) = (Subject::new(&given.running, &given.wanted, None), Vec::new());
    let mut adopted = document::as_document(&subject, tree.get("hosts").items(), &mut remarks);
    let is_replaced = !adopted.at("cluster.balancer.type").is("external");
    // For a rendering, these are `lost-on-takeover`.
    let is_lost = |(asset, _): &(Asset, _)| is_replaced && options.op == Some(Op::Import) && !is_kept(*asset, &adopted);
    for (asset, span) in subject.extras().into_iter().filter(is_lost) {
        let (what, file) = match asset {
            Asset::Port(port) => (format!("the listener on port {port}"), "the proxy's config"),
            _ => (format!("the VIP {asset}"), "`keepalived.conf`"),
        };
        let hint =
            format!("Keep it in the block `extra` of the template for {file}, or add {asset} to `cluster.giveUp`.");
        remarks.push(ignored_setting::RULE.finding("", format!("a document has no field for {what}"), hint).span(span));
    }
    remarks.into_iter().filter(|_| !only_checks).for_each(|remark| findings.add(remark));
    merge::layer(&mut adopted, std::mem::take(tree), &mut given.places, findings);
    *tree = adopted;
    Some(given)
}

fn is_kept(asset: Asset, document: &Node) -> bool {
    let listeners = document.at("cluster.balancer.listeners").items().iter().map(|listener| listener.get("port"));
    let others = ["cluster.balancer.metricsPort", "cluster.endpoint.address6"].map(|path| document.at(path));
    listeners.chain(others).any(|value| value.parsed() == Some(asset))
}

/// Any mention of `super-admin.conf` beyond the pods' own counts: commands that switch it are written in many ways.
fn mark_switched_kubeconfigs(inputs: &Inputs, running: &mut Running) {
    const NAME: &str = "super-admin";
    if running.kube_vips.is_empty() {
        return;
    }
    let lines = inputs.sources().flat_map(|source| source.text.lines());
    let mentions = lines.filter(|line| line.contains(NAME) && !line.trim_start().starts_with('#')).count();
    let own = running.kube_vips.iter().flat_map(|pod| &pod.kubeconfig).filter(|path| path.text.contains(NAME)).count();
    running.kube_vips.iter_mut().for_each(|pod| pod.is_kubeconfig_switched |= mentions > own);
}
