//! Lays one partial document over another.

use std::collections::HashMap;

use super::layer::Layer;
use super::own_places::OwnPlaces;
use crate::findings::Findings;
use crate::limits;
use crate::syntax::{Entry, Node, Value};

/// Merging one layer can take time in proportion to all earlier ones, so many large layers would take too long.
pub fn is_too_costly(layers: &[Layer]) -> bool {
    const ALWAYS_CHEAP: usize = 16;
    fn size(node: &Node) -> usize {
        1 + node.items().iter().chain(node.entries().iter().map(|entry| &entry.node)).map(size).sum::<usize>()
    }
    layers.len() > ALWAYS_CHEAP
        && layers.iter().map(|layer| size(&layer.tree)).sum::<usize>() > ALWAYS_CHEAP * limits::VALUES / layers.len()
}

/// Mappings merge, hosts merge by name, and any other value replaces the earlier one.
pub fn layer<'a>(tree: &mut Node<'a>, mut layer: Node<'a>, places: &mut OwnPlaces, findings: &mut Findings) {
    forget_other_balancer(tree, layer.at("cluster.balancer.type"), findings);
    if tree.get("hosts").is_list() && layer.get("hosts").is_list() {
        hosts(tree.field_mut("hosts"), layer.take("hosts"), places);
    }
    overlay(tree, layer);
}

/// One type's own fields mean nothing to another, so a change of type starts afresh.
pub fn forget_other_balancer(tree: &mut Node, new_type: &Node, findings: &mut Findings) {
    if let (Some(new), Some(old)) = (new_type.str(), tree.at("cluster.balancer.type").str())
        && !new.eq_ignore_ascii_case(old)
    {
        tree.field_mut("cluster").take("balancer");
        findings.retain(|finding| !finding.path.starts_with("cluster.balancer"));
    }
}

pub fn overlay<'a>(base: &mut Node<'a>, over: Node<'a>) {
    match (&mut base.value, over.value) {
        (_, Value::Null) => {}
        (Value::Map(entries), Value::Map(added)) => {
            base.span = base.span.or(over.span);
            let index: HashMap<_, _> = entries.iter().enumerate().map(|(at, entry)| (entry.key.clone(), at)).collect();
            for Entry { key, key_span, node } in added {
                match index.get(&key) {
                    // Half of one host's network data and half of another's would describe no machine.
                    Some(&at) if key == "networkData" => entries[at].node = node,
                    Some(&at) => overlay(&mut entries[at].node, node),
                    None => entries.push(Entry { key, key_span, node }),
                }
            }
        }
        (_, value) => *base = Node { value, span: over.span },
    }
}

fn hosts<'a>(base: &mut Node<'a>, over: Node<'a>, places: &mut OwnPlaces) {
    let (Value::List(hosts), Value::List(added)) = (&mut base.value, over.value) else { return };
    let named = hosts.iter().enumerate().filter_map(|(at, host)| Some((host.get("name").str()?.to_owned(), at)));
    let mut unmatched: HashMap<_, _> = named.collect();
    for (own, host) in added.into_iter().enumerate() {
        // Each is matched once, so that a name given twice in one file stays a duplicate.
        let known = host.get("name").str().and_then(|name| unmatched.remove(name));
        places.note(known.unwrap_or(hosts.len()), own, &host, known.is_none());
        match known {
            Some(at) => overlay(&mut hosts[at], host),
            None => hosts.push(host),
        }
    }
}
