//! A `KubeadmControlPlane` or its template, with the objects that were given beside it.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;

use super::template;
use crate::audit::KubeVip;
use crate::observe::pod::ORIGIN;
use crate::observe::{HAPROXY_CONFIG, KEEPALIVED_CONFIG};
use crate::read::format::ObjectKind;
use crate::syntax::{Budget, Embedded, Node, Source, Span};

const GROUPS: &[&str] = &["controlplane.cluster.x-k8s.io/"];
pub const KINDS: [ObjectKind; 2] = [
    ObjectKind { groups: GROUPS, name: "KubeadmControlPlane" },
    ObjectKind { groups: GROUPS, name: "KubeadmControlPlaneTemplate" },
];

/// The annotations that list what fairlead has added, so that its next run can take that back.
pub const ADDED_FILES: &str = "fairlead.dev/added-files";
pub const ADDED_NAMES: &str = "fairlead.dev/added-cert-names";
/// A command has no other place to say whose it is.
pub const COMMAND_MARK: &str = " # fairlead";

const HEADER: &str = "# Rendered by fairlead.";
/// Cluster API allows 200, and a Secret holds no more than this.
const MOST_FILES: usize = 200;
const LARGEST_FILE: u64 = 1 << 20;

pub struct ControlPlane<'a> {
    pub source: Source<'a>,
    pub object: Node<'a>,
    pub others: Vec<(Source<'a>, Node<'a>)>,
    /// In the order of its `files`.
    pub files: Vec<MachineFile>,
}

pub struct MachineFile {
    pub path: String,
    /// That of its path.
    pub span: Span,
    /// Absent if it is in a Secret that was not given.
    pub text: Option<String>,
    /// Whether fairlead has added it.
    pub is_own: bool,
    /// If it is a pod of kube-vip.
    pub pod: Option<(Node<'static>, KubeVip)>,
}

pub fn is_control_plane(object: &Node) -> bool {
    KINDS.iter().any(|kind| kind.matches(object))
}

impl<'a> ControlPlane<'a> {
    pub fn new(source: Source<'a>, object: Node<'a>, others: Vec<(Source<'a>, Node<'a>)>) -> Self {
        let mut this = Self { source, object, others, files: Vec::new() };
        let mut budget = Budget::default();
        let files = this.config().get("files").items().iter().take(MOST_FILES);
        this.files = files.map(|file| this.file(file, &mut budget)).collect();
        this
    }

    pub fn name(&self) -> &str {
        self.object.at("metadata.name").str().unwrap_or_default()
    }

    pub fn is_template(&self) -> bool {
        KINDS[1].is_kind_of(&self.object)
    }

    pub fn config_path(&self) -> &'static str {
        if self.is_template() { "spec.template.spec.kubeadmConfigSpec" } else { "spec.kubeadmConfigSpec" }
    }

    pub fn config(&self) -> &Node<'a> {
        self.object.at(self.config_path())
    }

    /// What one of fairlead's annotations lists.
    pub fn added(&self, annotation: &str) -> impl Iterator<Item = &str> {
        let list = self.object.at("metadata.annotations").get(annotation).str();
        list.into_iter().flat_map(|list| list.split(',')).map(str::trim)
    }

    /// The object of a kind and a name in its namespace.
    pub fn beside(&self, kind: &str, name: &str) -> Option<&(Source<'a>, Node<'a>)> {
        self.others.iter().find(|(_, other)| {
            other.get("kind").is(kind) && other.at("metadata.name").is(name) && share_namespace(other, &self.object)
        })
    }

    /// The `Cluster` that it belongs to.
    pub fn cluster(&self) -> Option<&Node<'a>> {
        self.others.iter().map(|(_, other)| other).find(|other| is_cluster_of(other, &self.object))
    }

    /// Where its machines are told to find the API: the `Cluster` takes that from the provider's object.
    pub fn endpoint(&self) -> Option<&Node<'a>> {
        let cluster = self.cluster()?;
        let [kind, name] = ["kind", "name"].map(|key| cluster.at("spec.infrastructureRef").get(key).str());
        let provider = kind.zip(name).and_then(|(kind, name)| self.beside(kind, name)).map(|(_, object)| object);
        let mut endpoints = [cluster].into_iter().chain(provider).map(|it| it.at("spec.controlPlaneEndpoint"));
        endpoints.find(|endpoint| !endpoint.get("host").is_blank())
    }

    /// Where the API servers' port is stated, for the first machine and for the others.
    pub fn api_ports(&self) -> [&Node<'a>; 2] {
        let of_cluster = self.cluster().unwrap_or(&self.object).at("spec.clusterNetwork.apiServerPort");
        ["initConfiguration.localAPIEndpoint.bindPort", "joinConfiguration.controlPlane.localAPIEndpoint.bindPort"]
            .map(|path| self.config().at(path).or(of_cluster))
    }

    /// The pod of the kube-vip that holds the API's address.
    pub fn kube_vip(&self) -> Option<&(Node<'static>, KubeVip)> {
        self.files.iter().filter_map(|file| file.pod.as_ref()).find(|(_, pod)| pod.serves_api())
    }

    fn file(&self, file: &Node, budget: &mut Budget) -> MachineFile {
        let path = file.get("path").str().unwrap_or_default();
        let reference = file.at("contentFrom.secret");
        let stored = if reference.is_map() { self.in_secret(reference) } else { Some(text_of(file.get("content"))) };
        let text = stored.and_then(|bytes| decoded(bytes, file.get("encoding").str().unwrap_or_default()));
        let pod = text.as_deref().filter(|text| text.contains("kube-vip") && text.contains("containers"));
        let pod = pod.and_then(|text| {
            let place = Embedded::scalar(&self.source, file.get("content").span.or(file.get("path").span), text);
            let mut pod = template::parse(text, ORIGIN, budget).ok()?.into_iter().next()?;
            place.relocate(&mut pod, ORIGIN);
            let container = KubeVip::all_in(&pod).into_iter().find(|it| it.is_static_pod)?;
            Some((pod, container))
        });
        let has_header = text.iter().flat_map(|text| text.lines().take(2)).any(|line| line.starts_with(HEADER));
        // The first release wrote no annotation. Any other file with the header, the user has put there.
        let is_usual = pod.is_some()
            || [KEEPALIVED_CONFIG, HAPROXY_CONFIG].contains(&path)
            || path.ends_with("/fairlead-check.sh");
        let is_own = (has_header && is_usual) || self.added(ADDED_FILES).any(|own| own == path);
        MachineFile { path: path.into(), span: file.get("path").span.or(file.span), text, is_own, pod }
    }

    fn in_secret(&self, reference: &Node) -> Option<Vec<u8>> {
        let ((_, secret), key) = (self.beside("Secret", reference.get("name").str()?)?, reference.get("key").str()?);
        match secret.get("stringData").entry(key) {
            Some(entry) => Some(text_of(&entry.node)),
            None => from_base64(secret.get("data").get(key).raw()?.as_bytes()),
        }
    }
}

pub fn is_cluster_of(other: &Node, control_plane: &Node) -> bool {
    let name = control_plane.at("metadata.name").str().unwrap_or_default();
    other.get("kind").is("Cluster")
        && other.at("spec.controlPlaneRef.name").is(name)
        && share_namespace(other, control_plane)
}

/// One that is left out is filled in later, and may be any.
fn share_namespace(left: &Node, right: &Node) -> bool {
    let [left, right] = [left, right].map(|object| object.at("metadata.namespace").str());
    left.zip(right).is_none_or(|(left, right)| left == right)
}

fn text_of(node: &Node) -> Vec<u8> {
    node.raw().unwrap_or_default().into()
}

fn from_base64(bytes: &[u8]) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>()).ok()
}

fn decoded(bytes: Vec<u8>, encoding: &str) -> Option<String> {
    let bytes = if encoding.contains("base64") { from_base64(&bytes)? } else { bytes };
    if !encoding.contains("gzip") {
        return String::from_utf8(bytes).ok();
    }
    let mut text = String::new();
    GzDecoder::new(&bytes[..]).take(LARGEST_FILE).read_to_string(&mut text).ok()?;
    Some(text)
}
