//! Chooses among the listings of a provider's balancers.

use super::layer::{Layer, Origin};
use crate::findings::Finding;
use crate::findings::input::invalid_value;
use crate::syntax::Node;

/// Takes every listing of a provider's balancers out of the layers, and gives the one that counts. One that a
/// document holds may be old, so one that was given by itself, or in the request, wins.
pub fn take<'a>(layers: &mut [Layer<'a>]) -> Result<Node<'a>, Box<Finding>> {
    let (mut saved, mut fresh) = (Vec::new(), Vec::new());
    for layer in layers.iter_mut().filter(|layer| !layer.tree.at("observed.digitalocean").is_blank()) {
        let listing = layer.tree.field_mut("observed").take("digitalocean");
        if layer.origin == Origin::Document { saved.push(listing) } else { fresh.push(listing) }
    }
    let mut listings = if fresh.is_empty() { saved } else { fresh }.into_iter();
    let first = listings.next().unwrap_or_default();
    match listings.find(|other| other.to_json() != first.to_json()) {
        None => Ok(first),
        Some(other) => {
            let (message, hint) = ("there are two different listings of the account", "Give only the newer one.");
            Err(invalid_value::RULE
                .finding("observed.digitalocean", message, hint)
                .span(other.span.or(first.span))
                .into())
        }
    }
}
