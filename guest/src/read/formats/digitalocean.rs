//! What DigitalOcean answers when asked for its load balancers, or what `doctl` prints of it.

use crate::findings::Findings;
use crate::read::fields::word;
use crate::read::format::Format;
use crate::read::inputs::Inputs;
use crate::syntax::{Node, Span};

pub const FORMAT: Format =
    Format { name: "DigitalOcean's API", kinds: &[], lists_hosts: false, rules: None, advice: &[], read };

fn read<'a>(inputs: &mut Inputs<'a>, _: &mut Findings) -> Vec<Node<'a>> {
    let is_page = |node: &Node| node.entry("load_balancers").is_some() || node.get("load_balancer").is_map();
    let is_doctls = |node: &Node| node.items().first().is_some_and(|first| first.entry("forwarding_rules").is_some());
    let mut pages = Vec::new();
    for (_, node) in inputs.take_documents(|_, node| node.one_or_more().first().is_some_and(is_page) || is_doctls(node))
    {
        match node {
            node if is_doctls(&node) => pages.push(Node::map([("load_balancers", node)], Span::NONE)),
            node => pages.extend_from_slice(node.one_or_more()),
        }
    }
    let listing = match &pages[..] {
        [] => return Vec::new(),
        [_] => pages.remove(0),
        [first, ..] => Node::list(pages.clone(), first.span),
    };
    let cluster = Node::map([("balancer", Node::map([("type", word("digitalocean"))], listing.span))], Span::NONE);
    // Layers are sorted by their spans. With no span this one is merged first, so any other file's balancer wins.
    vec![Node::map(
        [("cluster", cluster), ("observed", Node::map([("digitalocean", listing)], Span::NONE))],
        Span::NONE,
    )]
}
