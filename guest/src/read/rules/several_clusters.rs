use std::collections::HashSet;

use crate::document::is_server;
use crate::findings::examples::{Example, HAPROXY, KUBE_VIP};
use crate::findings::{Finding, Rule, RuleSeverity};
use crate::read::layer::{Layer, Origin};
use crate::syntax::{Node, Source, Sources, Span};
use crate::values::HostAddress;
use crate::words::quoted;

pub static RULE: Rule = Rule {
    code: "several-clusters",
    severity: RuleSeverity::Error,
    finds: "Input that describes more than one cluster, such as two whole documents or two inventories.",
    breaks: "Merged, one cluster's balancer would send requests to the other's API servers, and the faults of the \
        earlier one would be hidden.",
    example: Example::breaking(HAPROXY, &[("", "---\n"), ("", KUBE_VIP)]),
};

/// `span` is the place of the second cluster.
fn finding(message: String, span: Span) -> Finding {
    let hint = "Give one cluster at a time. A file that only adds to another should hold only the fields that it adds.";
    RULE.finding("", message, hint).span(span)
}

/// Refuses the first layer that describes another cluster than an earlier one.
pub fn among_layers(layers: &[Layer], sources: &Sources) -> Option<Finding> {
    let name = |span| sources.find(span).map_or("the request".into(), |(source, ..)| quoted(source.name));
    let refuse = |first: &Layer, second: &Layer, why: &str| {
        let (first, second) = (first.tree.span, second.tree.span);
        let both = if name(first) == name(second) {
            format!("two documents in {}", name(first))
        } else {
            format!("{} and {}", name(first), name(second))
        };
        finding(format!("{both} {why}"), second.or(first))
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
        let is_same_kind =
            |other: &&Description| other.is_whole && later.is_whole && other.layer.origin == later.layer.origin;
        match earlier.iter().find(is_same_kind) {
            Some(other) if other.layer.tree.to_json() == later.layer.tree.to_json() => continue,
            Some(other) => return Some(refuse(other.layer, later.layer, "each describe a whole cluster")),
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
        let hosts: Vec<_> = layer.tree.get("hosts").items().iter().filter(|host| is_server(host)).collect();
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

/// Refuses the second of a kind of object that describes a whole cluster.
pub fn among_objects(objects: &[(Source, Node)], kind: &str) -> Option<Finding> {
    let (_, second) = objects.get(1)?;
    Some(finding(format!("there is more than one {kind}"), second.at("metadata.name").span.or(second.span)))
}

/// Ansible would merge two inventories, and so put one cluster's API servers behind the other's balancer. Each
/// inventory comes with its control-plane hosts.
pub fn among_inventories<T: PartialEq>(inventories: &[(Source, T)]) -> Option<Finding> {
    let ((first, servers), later) = inventories.split_first()?;
    let (second, _) = later.iter().find(|(source, other)| folder(source) != folder(first) || other != servers)?;
    let both = format!("{} and {}", quoted(first.name), quoted(second.name));
    if folder(first) != folder(second) || !second.from_folder {
        return Some(finding(format!("{both} are inventories of two clusters"), second.span));
    }
    let hint =
        "Name the one that you give Ansible, and after it the folders `group_vars` and `host_vars`, if there are any.";
    Some(RULE.finding("", format!("the folder holds two inventories, {both}"), hint).span(second.span))
}

fn folder<'a>(source: &Source<'a>) -> &'a str {
    &source.name[..source.name.rfind(['/', '\\']).unwrap_or(0)]
}
