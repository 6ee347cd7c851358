//! One partial document, and where it came from.

use crate::syntax::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Another tool's file.
    Imported,
    /// A fairlead document in a file.
    Document,
    /// The fields of the request itself.
    Inline,
}

pub struct Layer<'a> {
    pub tree: Node<'a>,
    pub origin: Origin,
    /// If the tree is the `spec` of a `ControlPlaneBalancer`, that object's metadata.
    pub metadata: Node<'a>,
}

impl<'a> Layer<'a> {
    pub fn new(tree: Node<'a>, origin: Origin) -> Self {
        Self { tree, origin, metadata: Node::default() }
    }
}
