//! An object that comes without the others that a cluster is read from.

use serde_json::{Value as Json, json};

use crate::findings::input::unknown_format;
use crate::read::is_own_object;
use crate::request::{File, Input};
use crate::response::{Diagnostic, ObjectField};
use crate::syntax::Node;
use crate::yaml_text;

/// What diagnostics call the object's text.
const NAME: &str = "object";
/// These count or look for hosts, which may all be in other objects.
const ABOUT_ALL_HOSTS: [&str; 7] = [
    "no-control-plane",
    "even-control-plane",
    "single-point-of-failure",
    "not-enough-hosts",
    "unassigned-host",
    "undefined-host",
    "empty-listener",
];

pub struct Lone<'n, 'a> {
    object: &'n Node<'a>,
    kind: &'n str,
    text: String,
}

impl<'n, 'a> Lone<'n, 'a> {
    pub fn new(object: &'n Node<'a>) -> Self {
        let (kind, mut json) = (object.get("kind").str().unwrap_or_default(), object.to_json());
        if let Some(metadata) = json.get_mut("metadata").and_then(Json::as_object_mut) {
            // These repeat the object in other forms.
            metadata.shift_remove("managedFields");
            if let Some(annotations) = metadata.get_mut("annotations").and_then(Json::as_object_mut) {
                annotations.shift_remove("kubectl.kubernetes.io/last-applied-configuration");
            }
        }
        let mut text = yaml_text::document(&json);
        if kind == "Secret" && !object.first_of(&["data.networkData", "stringData.networkData"]).is_blank() {
            text += &format!("---\n{}", yaml_text::document(&reader_of(object)));
        }
        Self { object, kind, text }
    }

    /// The administrator's input, with the object as its last file.
    pub fn beside<'i>(&'i self, site: &Input<'i>) -> Input<'i> {
        let mut input = site.clone();
        input.files.push(File::new(NAME, &self.text));
        input
    }

    /// Whether it describes a cluster, and not just some machines of one.
    pub fn is_about_cluster(&self) -> bool {
        !matches!(self.kind, "Node" | "BareMetalHost" | "Secret" | "InstanceGroup")
    }

    /// Drops what was found only because the other objects are not here.
    pub fn own_faults(&self, mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let is_here = |found: &Diagnostic| found.location.as_ref().is_some_and(|place| place.source == NAME);
        if all.iter().any(|found| found.code == unknown_format::RULE.code && found.path.is_empty() && is_here(found)) {
            return Vec::new();
        }
        let lists_hosts = self.is_about_cluster() && self.object.at("spec").entry("hosts").is_some();
        all.retain(|found| {
            let field = found.object.as_ref().map_or("", |object| &*object.path);
            let lacks_others = match self.kind {
                "Secret" => !found.path.ends_with("networkData"),
                // Its address comes later, in its status.
                "Node" => found.code == "missing-static-assignment",
                "BareMetalHost" => matches!(field, "spec.networkData.name" | "spec.preprovisioningNetworkDataName"),
                _ => false,
            };
            let is_of_another = !self.is_about_cluster() && (found.path == "cluster" || is_elsewhere(found));
            !lacks_others && !is_of_another && (lists_hosts || !ABOUT_ALL_HOSTS.contains(&&*found.code))
        });
        for found in all.iter_mut().filter(|found| found.location.is_none() && is_own_object(self.object)) {
            found.object = Some(self.field(format!("spec.{}", found.path).trim_end_matches('.')));
        }
        all
    }

    fn field(&self, path: &str) -> ObjectField {
        let text = |keys| self.object.at(keys).parsed::<String>();
        ObjectField {
            api_version: text("apiVersion").unwrap_or_default(),
            kind: self.kind.into(),
            path: path.into(),
            namespace: text("metadata.namespace"),
            name: text("metadata.name"),
        }
    }
}

/// Whether it is about the administrator's own cluster settings or hosts. A fault in the policy concerns every object.
fn is_elsewhere(found: &Diagnostic) -> bool {
    let is_setting = ["cluster", "hosts"].iter().any(|start| found.path.starts_with(start));
    is_setting && found.location.as_ref().is_none_or(|place| place.source != NAME)
}

/// Network data is read as some host's.
fn reader_of(secret: &Node) -> Json {
    let [name, namespace] = ["metadata.name", "metadata.namespace"].map(|keys| secret.at(keys).str());
    json!({
        "apiVersion": "metal3.io/v1alpha1",
        "kind": "BareMetalHost",
        "metadata": {"name": name, "namespace": namespace, "labels": {"sip.airshipit.org/node-type": "Worker"}},
        "spec": {"networkData": {"name": name}},
    })
}
