//! The formats that are read. Each turns its files into trees in the document's shape, keeping their spans.

mod digitalocean;
mod exoscale;
mod fairlead;
pub mod fields;
mod kops;
mod kubekey;
mod kubespray;
mod mistyped;
pub mod nodes;
mod sip;

use super::layer::{Layer, Origin};
use super::pile::Pile;
use crate::findings::Findings;
use crate::ordering::Arrange;
use crate::syntax::Node;

/// Takes what it recognises from the pile, and gives partial documents.
type Format = for<'a> fn(&mut Pile<'a>, &mut Findings) -> Vec<Node<'a>>;

/// kubespray takes files for the folder that they are in, so it has the first pick.
const IMPORTED: &[Format] = &[
    kubespray::read,
    kubekey::read,
    kubekey::v4::read,
    nodes::read,
    sip::read,
    kops::read,
    digitalocean::read,
    exoscale::read,
    mistyped::read,
];

/// Partial documents, weakest first: imported ones in the order of their files, then fairlead's own.
pub fn read_all<'a>(pile: &mut Pile<'a>, findings: &mut Findings) -> Vec<Layer<'a>> {
    let trees = IMPORTED.iter().flat_map(|format| format(pile, findings));
    let mut layers: Vec<_> = trees.map(|tree| Layer::new(tree, Origin::Imported)).collect();
    layers.arrange_by_key(|layer| layer.tree.span.start);
    layers.extend(fairlead::read(pile, findings));
    layers
}
