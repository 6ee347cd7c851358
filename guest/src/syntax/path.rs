//! Paths such as `hosts[1].labels["topology.kubernetes.io/zone"]`.

use std::fmt;

use super::{Node, Span};

/// A path that borrows its parent. No string is built unless a finding needs one.
#[derive(Clone, Copy)]
pub enum Path<'p> {
    Root,
    Key(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Path::Root => Ok(()),
            Path::Index(parent, index) => write!(out, "{parent}[{index}]"),
            Path::Key(parent, key) if !is_bare(key) => write!(out, "{parent}[{:?}]", crate::secrets::scrub(key)),
            Path::Key(Path::Root, key) => out.write_str(key),
            Path::Key(parent, key) => write!(out, "{parent}.{key}"),
        }
    }
}

fn is_bare(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-')
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment<'t> {
    Key(&'t str),
    Index(usize),
    /// `hosts[cp-1]`
    Name(&'t str),
}

pub fn segments(path: &str) -> Option<Vec<Segment<'_>>> {
    let (mut segments, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (segment, after) = if let Some(quoted) = rest.strip_prefix("[\"") {
            quoted.split_once("\"]").map(|(key, after)| (Segment::Key(key), after))?
        } else if let Some(bracketed) = rest.strip_prefix('[') {
            let (inside, after) = bracketed.split_once(']')?;
            (inside.parse().map_or(Segment::Name(inside), Segment::Index), after)
        } else {
            let (key, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            (!key.is_empty()).then_some((Segment::Key(key), after))?
        };
        segments.push(segment);
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    Some(segments)
}

/// Where the value at a path was written, or else the nearest value around it.
pub fn span_of(root: &Node, path: &str) -> Span {
    let (mut node, mut nearest) = (root, Span::NONE);
    for segment in segments(path).unwrap_or_default() {
        let next = match segment {
            Segment::Key(key) => node.entry(key).map(|entry| (&entry.node, entry.key_span)),
            Segment::Index(index) => node.items().get(index).map(|item| (item, item.get("name").span)),
            Segment::Name(_) => None,
        };
        let Some((next, label)) = next else { break };
        if next.span == Span::SET {
            return Span::NONE;
        }
        // For a list or a mapping, point at its key or its `name` and not at the whole block.
        nearest = if next.str().is_some() { next.span.or(label).or(nearest) } else { label.or(next.span).or(nearest) };
        node = next;
    }
    nearest
}
