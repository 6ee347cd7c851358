//! Finds the secrets in a tree, so that no excerpt of a file shows one.

use super::{Node, Span};
use crate::secrets::{is_password_word, is_private_key, is_secret_key};

/// The places of all secret values in a tree, and of texts with a private key in them.
pub fn secret_spans(node: &Node, found: &mut Vec<Span>) {
    fn all(node: &Node, with_keys: bool, found: &mut Vec<Span>) {
        found.extend(node.raw().map(|_| node.span));
        // A password with a brace or a colon in it is read as a mapping.
        found.extend(node.entries().iter().filter(|_| with_keys).map(|entry| entry.key_span));
        node.items()
            .iter()
            .chain(node.entries().iter().map(|entry| &entry.node))
            .for_each(|child| all(child, with_keys, found));
    }
    if node.raw().is_some_and(is_private_key) {
        found.push(node.span);
    }
    node.items().iter().for_each(|item| secret_spans(item, found));
    let is_secret_object = node.get("kind").is("Secret");
    for entry in node.entries() {
        let secret = is_secret_key(&entry.key) || (is_secret_object && matches!(&*entry.key, "data" | "stringData"));
        if secret { all(&entry.node, is_password_word(&entry.key), found) } else { secret_spans(&entry.node, found) }
    }
}
