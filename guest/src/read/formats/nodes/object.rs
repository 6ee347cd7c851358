//! Kubernetes' `Node` objects.

use crate::document::Role;
use crate::read::fields::field;
use crate::read::format::ObjectKind;
use crate::syntax::{Entry, Node, Value};

pub const NODE: ObjectKind = ObjectKind { groups: &[], name: "Node" };
const ROLE_LABEL: &str = "node-role.kubernetes.io/";

#[derive(Default)]
pub struct ClusterNode<'a> {
    pub name: Node<'a>,
    pub roles: Vec<Role>,
    pub internal: Vec<Node<'a>>,
    pub external: Vec<Node<'a>>,
    pub labels: Node<'a>,
    pub version: Node<'a>,
    pub is_unready: bool,
}

impl ClusterNode<'_> {
    pub fn is_control_plane(&self) -> bool {
        self.roles.contains(&Role::ControlPlane)
    }
}

/// Every node runs a kubelet, so one that is not control plane is a worker whatever its labels say.
pub fn roles<'w>(words: impl Iterator<Item = &'w str> + Clone) -> Vec<Role> {
    let has = |names: &[&str]| words.clone().any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)));
    let is_server = has(&["control-plane", "controlplane", "master"]);
    let roles =
        [(Role::ControlPlane, is_server), (Role::Worker, !is_server || has(&["worker"])), (Role::Etcd, has(&["etcd"]))];
    roles.into_iter().filter_map(|(role, holds)| holds.then_some(role)).collect()
}

pub fn holds_nodes(document: &Node) -> bool {
    let (kind, items) = (document.get("kind"), field(document, "items").or(document).items());
    NODE.is_kind_of(document)
        || kind.is("NodeList")
        || !field(document, "status.nodeInfo").is_blank()
        || items.first().is_some_and(holds_nodes)
}

/// The nodes of an object, a list of them, or a list of such pages.
pub fn all_in<'a>(document: &Node<'a>) -> Vec<ClusterNode<'a>> {
    let items = field(document, "items").or(document);
    if items.is_list() {
        return items.items().iter().flat_map(all_in).collect();
    }
    // Dumps from 2017 have the metadata at the top.
    let metadata = field(document, "metadata").or(document);
    let is_node = NODE.is_kind_of(document) || (document.get("kind").is_blank() && !field(metadata, "name").is_blank());
    Vec::from_iter(is_node.then(|| of_object(metadata, field(document, "status"))))
}

fn of_object<'a>(metadata: &Node<'a>, status: &Node<'a>) -> ClusterNode<'a> {
    let of_type = |list, kind| field(status, list).items().iter().filter(move |item| field(item, "type").is(kind));
    let addresses = |kind| of_type("addresses", kind).map(|item| field(item, "address").clone()).collect();
    let labels = field(metadata, "labels");
    let role_words = labels.entries().iter().filter_map(|label| match &*label.key {
        "kubernetes.io/role" => label.node.str(),
        "node.kubernetes.io/microk8s-controlplane" => Some("control-plane"),
        key => key.strip_prefix(ROLE_LABEL).filter(|_| !label.node.is("false")),
    });
    let says_more = |label: &&Entry| {
        ![ROLE_LABEL, "beta.kubernetes.io/", "kubernetes.io/hostname"].iter().any(|start| label.key.starts_with(start))
    };
    let kept: Vec<_> = labels.entries().iter().filter(says_more).cloned().collect();
    ClusterNode {
        name: field(metadata, "name").clone(),
        roles: roles(role_words),
        internal: addresses("InternalIP"),
        external: addresses("ExternalIP"),
        labels: Node { value: if kept.is_empty() { Value::Null } else { Value::Map(kept) }, span: labels.span },
        version: field(status, "nodeInfo.kubeletVersion").clone(),
        is_unready: of_type("conditions", "Ready").any(|ready| !field(ready, "status").is_true()),
    }
}
