//! The formats that are read. Each turns its files into trees in the document's shape, keeping their spans.

mod digitalocean;
mod exoscale;
pub mod fairlead;
mod kops;
mod kubekey;
mod kubespray;
pub mod nodes;
mod rancher;
mod sip;

use std::collections::BTreeSet;

use super::advice::Import;
use super::format::Format;
use super::inputs::Inputs;
use super::layer::{Layer, Origin};
use super::{mistyped, running};
use crate::findings::Findings;
use crate::order::Order;

/// Other tools' formats. Ansible's claim files by the folder that they are in, so they come first, and kubespray takes
/// any inventory that is left.
pub const IMPORTED: &[&Format] = &[
    &rancher::K3S,
    &rancher::RKE2,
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
pub fn read_all<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> (Vec<Layer<'a>>, Vec<Import<'a>>) {
    let (mut layers, mut imports, mut taken) = (Vec::new(), Vec::<Import>::new(), BTreeSet::new());
    for format in IMPORTED {
        let trees = (format.read)(inputs, findings);
        let Some(last) = trees.last() else { continue };
        let mut files: Vec<_> = inputs.taken().filter(|file| taken.insert(*file)).collect();
        files.extend(files.is_empty().then_some(last.span));
        imports.push(Import {
            format: format.name,
            advice: format.advice,
            files,
            cluster: last.get("cluster").clone(),
        });
        layers.extend(trees.into_iter().map(|tree| Layer::new(tree, Origin::Imported)));
    }
    imports.order_by_key(|import| import.files[0]);
    layers.order_by_key(|layer| layer.tree.span.start);
    let kinds: Vec<_> = IMPORTED.iter().flat_map(|format| format.kinds).chain([&fairlead::KIND]).collect();
    mistyped::refuse(inputs, &kinds);
    layers.extend(fairlead::read(inputs, findings));
    (layers, imports)
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = IMPORTED.iter().map(|format| format.name).collect();
    names.dedup();
    names.push(running::NAMES);
    names
}
