//! Small conversions that several formats need.

use std::collections::HashSet;
use std::net::IpAddr;

use super::deferred::is_unresolved;
use crate::document::Role;
use crate::syntax::{Node, Span};
use crate::values::AsNumber;

/// As [`Node::at`], for files that Go's JSON library decodes: to it, a key's letter case means nothing.
pub fn field<'n, 'a>(node: &'n Node<'a>, keys: &str) -> &'n Node<'a> {
    keys.split('.').fold(node, |node, key| {
        let entry = node.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case(key));
        entry.map_or_else(|| node.get(key), |entry| &entry.node)
    })
}

/// A value that is in no file.
pub fn word(text: &str) -> Node<'_> {
    Node::text(text, Span::NONE)
}

pub fn stated_or<'a>(node: &Node<'a>, default: &'a str) -> Node<'a> {
    node.or(&word(default)).clone()
}

/// A mapping of those fields that are not blank, or null if all are.
pub fn section<'a>(fields: impl IntoIterator<Item = (&'a str, Node<'a>)>, span: Span) -> Node<'a> {
    Some(Node::map(fields, span)).filter(|map| !map.entries().is_empty()).unwrap_or_default()
}

/// A value after a fixed start, unless it is unresolved.
pub fn joined<'a>(start: &str, value: Node<'a>) -> Node<'a> {
    if is_unresolved(&value) {
        value
    } else {
        Node::text(format!("{start}{}", value.str().unwrap_or_default()), value.span)
    }
}

pub fn comma_list<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let Some(text) = node.str() else { return node.one_or_more().to_vec() };
    text.split(',').map(|part| Node::text(part.trim().to_owned(), node.span)).collect()
}

pub fn role_list<'a>(roles: impl IntoIterator<Item = Role>) -> Node<'a> {
    Node::list(roles.into_iter().map(|role| word(role.word())), Span::NONE)
}

/// Installers add the endpoint and loopback to the user's `extra` names.
pub fn cert_sans<'a>(extra: &Node<'a>, endpoint: [&Node<'a>; 2]) -> Node<'a> {
    if extra.one_or_more().is_empty() {
        return Node::default();
    }
    let (loopback, mut seen) = (word("127.0.0.1"), HashSet::new());
    let added = endpoint.into_iter().chain([&loopback]).filter(|name| !is_unresolved(name));
    let names = extra.one_or_more().iter().chain(added).filter(|name| !name.is_blank() && seen.insert(name.str()));
    Node::list(names.cloned(), extra.span)
}

/// A host's `ssh`. No other setting of a connection is read: some of them name commands.
pub fn login<'a>(values: [Node<'a>; 4], span: Span) -> Node<'a> {
    section(["address", "user", "port", "identityFile"].into_iter().zip(values), span)
}

/// From kube-vip's `address:AS:password:multihop`.
pub fn bgp_peer<'a>(entry: &Node) -> Option<Node<'a>> {
    let text = entry.str()?;
    let (address, rest) = text.strip_prefix('[').and_then(|rest| rest.split_once("]:")).or(text.split_once(':'))?;
    let parts = [address].into_iter().chain(rest.split(':')).map(|part| Node::text(part.to_owned(), entry.span));
    let peer = Node::map(["address", "as", "password", "multihop", "rest"].into_iter().zip(parts), entry.span);
    let is_sound = peer.get("address").parsed::<IpAddr>().is_some()
        && peer.get("as").parsed::<AsNumber>().is_some()
        && (peer.get("multihop").is_blank() || peer.get("multihop").parsed::<bool>().is_some())
        && peer.get("rest").is_blank();
    is_sound.then_some(peer)
}
