//! The formats that are read. Each turns its files into trees in the document's shape, keeping their spans.

mod digitalocean;
mod exoscale;
mod fairlead;
pub mod fields;
mod kops;
mod kubekey;
mod kubespray;
pub mod nodes;
mod sip;

use super::format::Format;
use super::inputs::Inputs;
use super::layer::{Layer, Origin};
use super::mistyped;
use crate::findings::Findings;

/// Other tools' formats. kubespray claims files by the folder that they are in, so it must come first.
pub const IMPORTED: &[&Format] = &[
    &kubespray::FORMAT,
    &kubekey::FORMAT,
    &kubekey::v4::FORMAT,
    &nodes::FORMAT,
    &sip::FORMAT,
    &kops::FORMAT,
    &digitalocean::FORMAT,
    &exoscale::FORMAT,
];

/// Partial documents, weakest first: imported ones in the order of their files, then fairlead's own.
pub fn read_all<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Layer<'a>> {
    let trees = IMPORTED.iter().flat_map(|format| (format.read)(inputs, findings));
    let mut layers: Vec<_> = trees.map(|tree| Layer::new(tree, Origin::Imported)).collect();
    layers.sort_by_key(|layer| layer.tree.span.start);
    let kinds: Vec<_> = IMPORTED.iter().flat_map(|format| format.kinds).chain([&fairlead::KIND]).collect();
    mistyped::refuse(inputs, &kinds);
    layers.extend(fairlead::read(inputs, findings));
    layers
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = IMPORTED.iter().map(|format| format.name).collect();
    names.dedup();
    names
}
