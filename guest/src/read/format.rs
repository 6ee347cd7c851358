//! What a format declares of itself.

use super::inputs::Inputs;
use crate::findings::Findings;
use crate::rules::RuleSet;
use crate::syntax::Node;

/// A rule's code, how the path of its finding ends, and the help in a format's own terms.
pub type Advice = (&'static str, &'static str, &'static str);

pub struct Format {
    /// What the hint for a file in no known format calls it.
    pub name: &'static str,
    /// The Kubernetes objects that it reads. One whose `kind` is a typo of one of these is refused, not passed over.
    pub kinds: &'static [ObjectKind],
    /// Whether those objects can tell the hosts of a `ControlPlaneBalancer` in a kustomization.
    pub lists_hosts: bool,
    pub rules: Option<&'static RuleSet>,
    /// Replaces the help of general rules, where the user can mend the fault in this format's own files.
    pub advice: &'static [Advice],
    /// Takes what it recognises from the inputs, and gives partial documents.
    pub read: for<'a> fn(&mut Inputs<'a>, &mut Findings) -> Vec<Node<'a>>,
}

pub struct ObjectKind {
    /// How its `apiVersion` may start. Empty for Kubernetes' own kinds.
    pub groups: &'static [&'static str],
    pub name: &'static str,
}

impl ObjectKind {
    pub fn matches(&self, object: &Node) -> bool {
        self.is_kind_of(object) && self.is_group_of(object)
    }

    pub fn is_kind_of(&self, object: &Node) -> bool {
        object.get("kind").is(self.name)
    }

    pub fn is_group_of(&self, object: &Node) -> bool {
        object.get("apiVersion").str().is_some_and(|version| self.groups.iter().any(|group| version.starts_with(group)))
    }
}
