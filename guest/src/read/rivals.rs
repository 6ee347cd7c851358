//! Layers that must not be merged, because the later one would silently stand in for the earlier.

use std::collections::HashSet;

use super::layer::{Layer, Origin};
use crate::document::Role;
use crate::findings::Finding;
use crate::rules::input::{invalid_value, several_clusters};
use crate::syntax::{Node, Sources};
use crate::values::HostAddress;
use crate::words::quoted;

/// Refuses the first layer that describes another cluster than an earlier one.
pub fn other_cluster(layers: &[Layer], sources: &Sources) -> Option<Finding> {
    let name = |span| sources.find(span).map_or("the request".into(), |(source, ..)| quoted(source.name));
    let refuse = |first: &Layer, second: &Layer, why: &str| {
        let (first, second) = (first.tree.span, second.tree.span);
        let both = if name(first) == name(second) {
            format!("two documents in {}", name(first))
        } else {
            format!("{} and {}", name(first), name(second))
        };
        several_clusters::finding(format!("{both} {why}"), second.or(first))
    };

    let mut objects = layers.iter().filter(|layer| layer.metadata.get("name").str().is_some());
    if let Some(first) = objects.next() {
        let differs = |other: &Layer, key| {
            first.metadata.get(key).str().zip(other.metadata.get(key).str()).is_some_and(|(a, b)| a != b)
        };
        if let Some(second) = objects.find(|other| differs(other, "name") || differs(other, "namespace")) {
            return Some(refuse(first, second, "are different objects"));
        }
    }

    if layers.iter().filter(|layer| !layer.tree.entries().is_empty()).count() < 2 {
        return None;
    }
    let mut descriptions = layers.iter().filter_map(Description::of);
    let mut earlier = vec![descriptions.next()?];
    for later in descriptions {
        let is_twin =
            |other: &&Description| other.is_whole && later.is_whole && other.layer.origin == later.layer.origin;
        match earlier.iter().find(is_twin) {
            Some(twin) if twin.layer.tree.to_json() == later.layer.tree.to_json() => continue,
            Some(twin) => return Some(refuse(twin.layer, later.layer, "each describe a whole cluster")),
            None if later.servers.is_disjoint(&earlier[0].servers) => {
                return Some(refuse(earlier[0].layer, later.layer, "have no control-plane host in common"));
            }
            None => earlier.extend(later.is_whole.then_some(later)),
        }
    }
    None
}

/// A layer that could stand alone as a cluster, unlike one that adds a host or sets a field.
struct Description<'l, 'a> {
    layer: &'l Layer<'a>,
    /// The names and the addresses of its control-plane hosts.
    servers: HashSet<String>,
    /// Whether it states the balancer too.
    is_whole: bool,
}

impl<'l, 'a> Description<'l, 'a> {
    fn of(layer: &'l Layer<'a>) -> Option<Self> {
        let is_server =
            |host: &&Node| host.get("roles").one_or_more().iter().any(|role| role.parsed() == Some(Role::ControlPlane));
        let hosts: Vec<_> = layer.tree.get("hosts").items().iter().filter(is_server).collect();
        let addresses = || hosts.iter().filter_map(|host| host.get("address").parsed::<HostAddress>());
        let states = |keys| !layer.tree.at(keys).is_blank();
        let is_identified = states("cluster.name") || states("cluster.endpoint") || layer.metadata.is_map();
        let is_whole = !hosts.is_empty() && states("cluster.balancer.type") && (is_identified || hosts.len() > 1);
        // Hosts that a file only numbers, as kops's and Terraform's are, cannot be compared with another file's.
        let stands_alone = match layer.origin {
            Origin::Imported => is_whole || addresses().next().is_some(),
            Origin::Document | Origin::Inline => is_whole || (is_identified && hosts.len() > 1),
        };
        let names = hosts.iter().filter_map(|host| host.get("name").str()).map(str::to_lowercase);
        let servers = names.chain(addresses().map(|address| address.ip.to_string())).collect();
        stands_alone.then_some(Self { layer, servers, is_whole })
    }
}

/// Takes every listing of a provider's balancers out of the layers, and gives the one that counts. One that a
/// document holds may be old, so one that was given by itself, or in the request, wins.
pub fn listing<'a>(layers: &mut [Layer<'a>]) -> Result<Node<'a>, Box<Finding>> {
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
