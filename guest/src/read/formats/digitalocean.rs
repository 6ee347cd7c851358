//! What DigitalOcean answers when asked for its load balancers, or what `doctl` prints of it.

use super::fields::word;
use crate::findings::Findings;
use crate::read::pile::Pile;
use crate::syntax::{Node, Span};

pub fn read<'a>(pile: &mut Pile<'a>, _: &mut Findings) -> Vec<Node<'a>> {
    let is_page = |node: &Node| node.entry("load_balancers").is_some() || node.get("load_balancer").is_map();
    let is_doctls = |node: &Node| node.items().first().is_some_and(|first| first.entry("forwarding_rules").is_some());
    let mut pages = Vec::new();
    for (_, node) in pile.take_documents(|_, node| node.one_or_more().first().is_some_and(is_page) || is_doctls(node)) {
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
    // Having no place in a file, this layer comes first, so that any other file's balancer wins.
    vec![Node::map(
        [("cluster", cluster), ("observed", Node::map([("digitalocean", listing)], Span::NONE))],
        Span::NONE,
    )]
}
