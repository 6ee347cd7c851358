//! Joins the policies of several inputs, so that a document cannot weaken the policy that it is checked against.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::layer::{Layer, Origin};
use super::rules::overruled_policy;
use crate::document::{Level, expect};
use crate::findings::Findings;
use crate::order::Order;
use crate::syntax::path::Path;
use crate::syntax::{Entry, Node, Sources, Span, Value};

/// Which policy wins when two set the same rule. The weakest is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authority {
    /// It is in the same file as the hosts that it checks.
    Document,
    /// It is in a file, or a request, that lists no hosts.
    Separate,
    /// Its file was given as the policy.
    Administrator,
}

pub type Policy<'a> = (Authority, Node<'a>);

/// Takes the policies out of the layers.
pub fn take<'a>(layers: &mut [Layer<'a>], sources: &Sources, administrators: &[Span]) -> Vec<Policy<'a>> {
    let file_of = |span| sources.find(span).map_or(Span::NONE, |(source, ..)| source.span);
    let is_checked = |layer: &&Layer| layer.metadata.is_map() || !layer.tree.get("hosts").is_blank();
    let place = |layer: &Layer| if layer.origin == Origin::Inline { Span::NONE } else { file_of(layer.tree.span) };
    let checked: HashSet<_> = layers.iter().filter(is_checked).map(|layer| place(layer).start).collect();
    let take = |layer: &mut Layer<'a>| {
        let authority = match place(layer) {
            file if administrators.contains(&file) => Authority::Administrator,
            file if checked.contains(&file.start) => Authority::Document,
            _ => Authority::Separate,
        };
        (authority, layer.tree.take("policy"))
    };
    layers.iter_mut().map(take).filter(|(_, policy)| !policy.is_blank()).collect()
}

/// The rules add up. A code gets the severity of the highest authority that sets it or defines its rule, and among
/// equals the strictest.
pub fn join<'a>(mut policies: Vec<Policy<'a>>, findings: &mut Findings) -> Node<'a> {
    policies.retain(|(_, policy)| !policy.is_blank());
    if policies.len() < 2 {
        return policies.pop().map(|(_, policy)| policy).unwrap_or_default();
    }
    let (mut joined, mut rules, mut settings) = (Vec::new(), Vec::new(), Vec::new());
    let mut strongest: HashMap<String, (Authority, Strictness)> = HashMap::new();
    let path = Path::Key(&Path::Root, "policy");
    // The highest authority's rules come first, so that another's can neither take their codes nor use up their fuel.
    policies.order_by_key(|(authority, _)| Reverse(*authority));
    for (authority, mut policy) in policies {
        expect(policy.is_map(), "a mapping", &policy, path, findings);
        let (own_rules, severity) = (policy.take("rules"), policy.take("severity"));
        expect(
            severity.is_map() || severity.is_blank(),
            "a mapping",
            &severity,
            Path::Key(&path, "severity"),
            findings,
        );
        expect(!own_rules.is_map(), "a list", &own_rules, Path::Key(&path, "rules"), findings);

        let defined = own_rules.items().iter().filter_map(|rule| Some((rule.get("code").str()?, rule.get("severity"))));
        let stated = severity.entries().iter().map(|entry| (entry.key.trim(), &entry.node));
        for (code, level) in defined.chain(stated).collect::<HashMap<_, _>>() {
            let claim = (authority, strictness(level));
            strongest.entry(code.into()).and_modify(|known| *known = claim.max(*known)).or_insert(claim);
        }
        settings.extend(severity.entries().iter().map(|entry| (authority, entry.clone())));
        rules.extend(own_rules.one_or_more().iter().filter(|_| !own_rules.is_map()).cloned());
        joined.extend_from_slice(policy.entries());
    }

    let (mut severity, mut set) = (Vec::new(), HashSet::new());
    for (authority, entry) in settings {
        let (winner, level) = strongest[entry.key.trim()];
        if entry.node.parsed::<Level>().is_none() {
            severity.push(entry);
        } else if strictness(&entry.node) != level {
            findings.add(overruled_policy::finding(&entry.key, entry.node.span));
        } else if authority == winner && set.insert(entry.key.clone()) {
            severity.push(entry);
        }
    }
    let parts = [("severity", Value::Map(severity)), ("rules", Value::List(rules))];
    let part = |(key, value): (&'a str, _)| Entry {
        key: key.into(),
        key_span: Span::NONE,
        node: Node { value, span: Span::NONE },
    };
    joined.extend(parts.into_iter().map(part).filter(|part| part.node.items().len() + part.node.entries().len() > 0));
    Node { value: Value::Map(joined), span: Span::NONE }
}

type Strictness = Reverse<Level>;

/// A rule that states no severity is an error.
fn strictness(level: &Node) -> Strictness {
    Reverse(level.parsed().unwrap_or(Level::Error))
}
