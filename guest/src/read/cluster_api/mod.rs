//! The input of `render -o capi`: the control plane to put the balancer into, and a document that needs no hosts.

mod control_plane;
mod defaults;
pub mod template;
mod variables;

pub use control_plane::{ADDED_FILES, ADDED_NAMES, COMMAND_MARK, ControlPlane, MachineFile, is_control_plane};
pub use variables::Variables;

use super::fields::word;
use super::formats::fairlead;
use super::inputs::Inputs;
use super::merge::overlay;
use super::rules::several_clusters;
use super::running::is_of_cluster_api;
use crate::findings::input::unknown_format;
use crate::findings::{Finding, Findings};
use crate::rules::hosts::EACH_MACHINE;
use crate::syntax::{Node, Source};
use crate::words::{names, quoted};
use control_plane::{KINDS, is_cluster_of};

pub struct ClusterApi<'a> {
    pub control_plane: Option<ControlPlane<'a>>,
    pub variables: Variables,
    pub has_no_machines: bool,
}

impl ClusterApi<'_> {
    /// Takes the stand-ins out of a finding.
    pub fn explain(&self, finding: &mut Finding) {
        finding.hosts.retain(|host| &**host != EACH_MACHINE);
        for text in [&mut finding.message, &mut finding.hint] {
            *text = self.variables.restore(text).replace(EACH_MACHINE, "each machine");
        }
    }
}

type Objects<'a> = Vec<(Source<'a>, Node<'a>)>;

/// Takes Cluster API's objects. If there is a control plane, also the Secrets, and all that shares its file.
pub fn take<'a>(inputs: &mut Inputs<'a>) -> Objects<'a> {
    inputs.parse_again(|source| source.text.contains("${"), template::parse);
    let mut objects = inputs.take_documents(|_, object| is_of_cluster_api(object) && !is_mistyped(object));
    let files: Vec<_> = objects.iter().filter(|(_, it)| is_control_plane(it)).map(|(source, _)| source.span).collect();
    if !files.is_empty() {
        let is_tenant = inputs.documents().any(|object| object.get("kind").is("SIPCluster"));
        let is_object = |it: &Node| it.entry("kind").is_some() && !fairlead::KIND.is_kind_of(it) && !is_mistyped(it);
        objects.extend(inputs.take_documents(|source, object| {
            !is_tenant && is_object(object) && (files.contains(&source.span) || object.get("kind").is("Secret"))
        }));
    }
    let mistyped = inputs.take_documents(|_, object| is_mistyped(object));
    let is_other_plane = |(_, it): &&(Source, Node)| it.get("kind").str().is_some_and(|it| it.contains("ControlPlane"));
    let named = objects.iter().filter(|(source, _)| files.is_empty() && !source.from_folder);
    let unusable = named.clone().find(is_other_plane).or(named.clone().next());
    if let Some((_, object)) = mistyped.first().or(unusable) {
        let [version, kind] = ["apiVersion", "kind"].map(|key| quoted(object.get(key).str().unwrap_or_default()));
        let message = format!("the balancer cannot be put into a {kind} of {version}");
        let hint = "Give a `KubeadmControlPlane` or `KubeadmControlPlaneTemplate` of `controlplane.cluster.x-k8s.io`, in \
                    `v1beta1` or `v1beta2`.";
        inputs.refuse(unknown_format::RULE.finding("", message, hint).span(object.get("kind").span.or(object.span)));
    }
    // A command that failed, or a redirection to the input itself, leaves this in place of the control plane.
    let empty = inputs.sources().find(|source| files.is_empty() && !source.from_folder && is_empty(source));
    if let Some(Source { name, span, .. }) = empty.copied() {
        let hint = "If it should hold the control plane, see what wrote it. The output must go to another file.";
        inputs.refuse(unknown_format::RULE.finding("", format!("{} is empty", quoted(name)), hint).span(span));
    }
    objects
}

fn is_empty(source: &Source) -> bool {
    source.text.lines().map(str::trim).all(|line| line.is_empty() || line == "---" || line.starts_with('#'))
}

/// Passing over such an object would print the balancer alone, in place of the user's file.
fn is_mistyped(object: &Node) -> bool {
    let kind = object.get("kind").str().unwrap_or_default();
    let is_near = kind.len() < 64 && KINDS.iter().any(|own| strsim::osa_distance(kind, own.name) <= 2);
    let version = object.get("apiVersion").str().unwrap_or_default();
    is_near && !(is_control_plane(object) && ["/v1beta1", "/v1beta2"].iter().any(|end| version.ends_with(end)))
}

/// Fills in what the merged input leaves out, and replaces its variables.
pub fn complete<'a>(objects: Objects<'a>, tree: &mut Node<'a>, findings: &mut Findings) -> Option<ClusterApi<'a>> {
    let control_plane = choose(objects, tree.at("cluster.name"), findings)?;
    // An endpoint that only Cluster API names may be a provider's balancer, whose address no machine may take.
    let asks_for_vip = !tree.first_of(&["cluster.endpoint", "cluster.interface", "cluster.balancer"]).is_blank();
    if let Some(plane) = &control_plane {
        let mut cluster = defaults::cluster(plane, tree.get("cluster"));
        cluster.span = tree.get("cluster").span.or(plane.object.get("kind").span);
        overlay(&mut cluster, tree.take("cluster"));
        *tree.field_mut("cluster") = cluster;
    }
    // What an earlier run has put in must not give way to a default.
    if asks_for_vip && control_plane.iter().flat_map(|plane| &plane.files).all(|file| !file.is_own) {
        tree.fill("cluster.balancer.type", word("kube-vip"));
    }
    let can_do_without_hosts = ["hosted", "digitalocean"].iter().all(|it| !tree.at("cluster.balancer.type").is(it));
    let hosts = tree.get("hosts");
    let has_no_machines = can_do_without_hosts && (hosts.is_blank() || (hosts.is_list() && hosts.items().is_empty()));
    if has_no_machines {
        let stand_in = defaults::stand_in(tree.field_mut("cluster"));
        *tree.field_mut("hosts") = stand_in;
    }
    Some(ClusterApi { control_plane, variables: Variables::replace_in(tree, findings), has_no_machines })
}

/// The only control plane, or else the one that `name` means. Gives nothing if that is not clear.
fn choose<'a>(objects: Objects<'a>, name: &Node, findings: &mut Findings) -> Option<Option<ControlPlane<'a>>> {
    let (mut planes, others): (Vec<_>, Vec<_>) = objects.into_iter().partition(|(_, it)| is_control_plane(it));
    if planes.len() > 1 {
        let is_named = |object: &Node| name.str().is_some_and(|name| object.at("metadata.name").is(name));
        let clusters: Vec<_> = others.iter().map(|(_, it)| it).filter(|it| is_named(it)).collect();
        let is_meant = |plane: &Node| is_named(plane) || clusters.iter().any(|it| is_cluster_of(it, plane));
        if planes.iter().filter(|(_, plane)| is_meant(plane)).count() != 1 {
            let all = names(planes.iter().map(|(_, it)| quoted(it.at("metadata.name").str().unwrap_or_default())));
            let hint = "Set `cluster.name` to the name of the one that is to get the balancer, or of its `Cluster`.";
            let finding = several_clusters::RULE.finding("", format!("there are several control planes: {all}"), hint);
            findings.add(finding.span(planes[1].1.at("metadata.name").span.or(planes[1].1.span)));
            return None;
        }
        planes.retain(|(_, plane)| is_meant(plane));
    }
    Some(planes.pop().map(|(source, object)| ControlPlane::new(source, object, others)))
}
