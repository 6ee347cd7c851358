//! The values of variables. A plain reference to another variable is followed; any other Jinja stays unresolved.

use std::collections::HashSet;

use super::{Inventory, Scope};
use crate::findings::input::invalid_value;
use crate::read::deferred::{DeferredFindings, is_unresolved};
use crate::read::rules::unresolved_expression;
use crate::spelling::boolean;
use crate::syntax::{Entry, Node, Span, Value};
use crate::words::quoted;

/// What one value may cost, counted in bytes and references. A host's is copied for every host of its group.
const HOST_EFFORT: usize = 512;
const CLUSTER_EFFORT: usize = 1 << 16;
const REFERENCE_EFFORT: usize = 32;
const HOSTS_EVALUATED: usize = 16;
const MOST_NESTED: usize = 16;

/// The defaults of a playbook that inventories refer to.
pub type Defaults = &'static [(&'static str, &'static str)];

pub struct Variables<'v, 'a> {
    pub inventory: &'v Inventory<'a>,
    /// Control-plane hosts first.
    nodes: Vec<&'v Scope<'v, 'a>>,
    pub control_planes: usize,
    defaults: Defaults,
    /// The first boolean variable that could not be resolved.
    pub undecided: Option<Node<'a>>,
    pub deferred: &'v mut DeferredFindings,
}

impl<'v, 'a> Variables<'v, 'a> {
    pub fn new(
        inventory: &'v Inventory<'a>,
        [mut nodes, workers]: [Vec<&'v Scope<'v, 'a>>; 2],
        defaults: Defaults,
        deferred: &'v mut DeferredFindings,
    ) -> Self {
        let control_planes = nodes.len();
        nodes.extend(workers);
        Self { inventory, nodes, control_planes, defaults, undecided: None, deferred }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.inventory.definitions(name) > 0
    }

    pub fn of_host(&mut self, scope: &Scope<'_, 'a>, name: &str) -> Node<'a> {
        let written = self.is_set(name).then(|| scope.get(name)).flatten();
        written.map(|written| self.value(scope, name, written, HOST_EFFORT)).unwrap_or_default()
    }

    /// The first of some variables, or of their fields, that has a plain value on a host.
    pub fn first_of_host(&mut self, scope: &Scope<'_, 'a>, names: &[&str]) -> Node<'a> {
        let plain = |name: &&str| {
            let (variable, keys) = name.split_once('.').unwrap_or((name, ""));
            let written = scope.get(variable).map(|value| if keys.is_empty() { value } else { value.at(keys) })?;
            Evaluation { scope, defaults: self.defaults, effort: HOST_EFFORT }.value(written, 0).ok()
        };
        names.iter().filter_map(plain).find(|value| !value.is_blank()).unwrap_or_default()
    }

    /// A variable's text on the first node that has it, with any expression as it stands.
    pub fn written(&self, name: &str) -> Option<&'v Node<'a>> {
        self.holders(name).next().map(|(_, written)| written)
    }

    /// A variable that must be the same on all the nodes that have it.
    pub fn get(&mut self, name: &str) -> Node<'a> {
        let Some((scope, written)) = self.holders(name).next() else { return Node::default() };
        let conflicting_host = self.conflicting_host(name, scope, written);
        let Some((other_scope, other)) = conflicting_host else {
            return self.value(scope, name, written, CLUSTER_EFFORT);
        };
        let message =
            format!("`{name}` differs between {} and {}", quoted(&scope.host.name), quoted(&other_scope.host.name));
        let hint = "A cluster has one such setting. Give it once, in `group_vars/all`.";
        self.deferred.unresolved(invalid_value::RULE.finding("", message, hint).span(other.span))
    }

    /// Another node on which the variable has another value.
    fn conflicting_host(
        &self,
        name: &str,
        scope: &Scope<'_, 'a>,
        written: &Node<'a>,
    ) -> Option<(&'v Scope<'v, 'a>, &'v Node<'a>)> {
        // One expression may come to something else on each host.
        let evaluate =
            |scope, node| Evaluation { scope, defaults: self.defaults, effort: CLUSTER_EFFORT }.value(node, 0).ok();
        let value = evaluate(scope, written)?;
        let is_word = name.ends_with("_type") || name.ends_with("_mode");
        let is_same = |left: &Node, right: &Node| {
            is_same(left, right) || (is_word && left.str().is_some_and(|word| right.is(word)))
        };
        let differs = |scope, node| evaluate(scope, node).is_none_or(|other| !is_same(&value, &other));
        let mut first_few = self.holders(name).take(HOSTS_EVALUATED);
        first_few.find(|(scope, node)| differs(scope, node)).or_else(|| {
            let (mut seen, most) = (HashSet::new(), self.inventory.definitions(name));
            let distinct = self.holders(name).filter(|(_, node)| seen.insert(node.span.start));
            distinct.take(most).find(|(_, node)| !is_same(written, node) && !is_same(&value, node))
        })
    }

    fn holders(&self, name: &str) -> impl Iterator<Item = (&'v Scope<'v, 'a>, &'v Node<'a>)> {
        let is_for_servers = name.starts_with("kube_vip_");
        let count = if !self.is_set(name) {
            0
        } else if is_for_servers {
            self.control_planes
        } else {
            self.nodes.len()
        };
        self.nodes[..count].iter().filter_map(move |scope| Some((*scope, scope.get(name)?)))
    }

    /// Like `get`, but an expression in the variable is ignored and not reported. For variables that no output needs.
    pub fn if_plain(&mut self, name: &str) -> Node<'a> {
        let value = match name.split_once('.') {
            // An expression elsewhere in the mapping does not matter.
            Some((variable, keys)) => {
                let Some((scope, written)) = self.holders(variable).next() else { return Node::default() };
                self.value(scope, name, written.at(keys), CLUSTER_EFFORT)
            }
            None => self.get(name),
        };
        if is_unresolved(&value) { Node::default() } else { value }
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        let value = self.get(name);
        let state = value.parsed();
        if state.is_none() && !value.is_blank() && self.undecided.is_none() {
            let finding =
                invalid_value::RULE.finding("", format!("`{name}` is not true or false"), "Write `true` or `false`.");
            self.undecided =
                Some(if is_unresolved(&value) { value } else { self.deferred.unresolved(finding.span(value.span)) });
        }
        state
    }

    fn value(&mut self, scope: &Scope<'_, 'a>, name: &str, written: &Node<'a>, effort: usize) -> Node<'a> {
        Evaluation { scope, defaults: self.defaults, effort }.value(written, 0).unwrap_or_else(|failure| {
            self.deferred.unresolved(match failure {
                Failure::Expression(span) => unresolved_expression::finding(name, "a Jinja expression", span),
                Failure::Encrypted(span) => unresolved_expression::finding(name, "an encrypted value", span),
                Failure::TooLong => {
                    let message = format!("`{name}` is far too long, or refers to itself");
                    invalid_value::RULE.finding("", message, "Write its plain value.").span(written.span)
                }
            })
        })
    }
}

fn is_same(left: &Node, right: &Node) -> bool {
    let has_same_entries = |(left, right): (&Entry, &Entry)| left.key == right.key && is_same(&left.node, &right.node);
    let as_boolean = |node: &Node| node.str().and_then(boolean);
    (left.str() == right.str() || as_boolean(left).is_some_and(|left| Some(left) == as_boolean(right)))
        && (left.items().len(), left.entries().len()) == (right.items().len(), right.entries().len())
        && left.items().iter().zip(right.items()).all(|(left, right)| is_same(left, right))
        && left.entries().iter().zip(right.entries()).all(has_same_entries)
}

enum Failure {
    Expression(Span),
    Encrypted(Span),
    TooLong,
}

struct Evaluation<'e, 'a> {
    scope: &'e Scope<'e, 'a>,
    defaults: Defaults,
    effort: usize,
}

impl<'a> Evaluation<'_, 'a> {
    fn spend(&mut self, effort: usize) -> Result<(), Failure> {
        self.effort = self.effort.checked_sub(effort).ok_or(Failure::TooLong)?;
        Ok(())
    }

    fn value(&mut self, node: &Node<'a>, depth: usize) -> Result<Node<'a>, Failure> {
        if node.entry("__ansible_vault").is_some() || node.str().is_some_and(|text| text.starts_with("$ANSIBLE_VAULT"))
        {
            return Err(Failure::Encrypted(node.span));
        }
        // `ansible-inventory` wraps some texts like this.
        let node = node.get("__ansible_unsafe").or(node);
        self.spend(if depth > MOST_NESTED { usize::MAX } else { REFERENCE_EFFORT + node.raw().map_or(0, str::len) })?;
        let value = match &node.value {
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.value(item, depth + 1)).collect::<Result<_, _>>()?)
            }
            Value::Map(entries) => {
                let entry = |entry: &Entry<'a>| {
                    self.spend(entry.key.len())?;
                    Ok(Entry {
                        key: entry.key.clone(),
                        key_span: entry.key_span,
                        node: self.value(&entry.node, depth + 1)?,
                    })
                };
                Value::Map(entries.iter().map(entry).collect::<Result<_, _>>()?)
            }
            Value::Plain(text) | Value::Quoted(text) if text.contains("{%") => {
                return Err(Failure::Expression(node.span));
            }
            Value::Plain(text) | Value::Quoted(text) if text.contains("{{") => {
                return self.template(text.trim(), node.span, depth);
            }
            other => other.clone(),
        };
        Ok(Node { value, span: node.span })
    }

    fn template(&mut self, mut rest: &str, span: Span, depth: usize) -> Result<Node<'a>, Failure> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            let (reference, after) = after.split_once("}}").ok_or(Failure::Expression(span))?;
            let value = self.follow(reference.trim(), span, depth)?;
            if text.is_empty() && before.is_empty() && after.is_empty() {
                return Ok(value);
            }
            text.extend([before, value.raw().ok_or(Failure::Expression(span))?]);
            rest = after;
        }
        Ok(Node::text(text + rest, span))
    }

    fn follow(&mut self, reference: &str, span: Span, depth: usize) -> Result<Node<'a>, Failure> {
        let mut keys = reference.split('.');
        let variable = keys.next().and_then(|name| self.scope.get(name));
        match variable.and_then(|variable| keys.try_fold(variable, |node, key| Some(&node.entry(key)?.node))) {
            Some(found) => self.value(found, depth + 1),
            None if reference == "undef()" => Ok(Node::default()),
            None if reference == "inventory_hostname" => Ok(Node::text(self.scope.host.name.clone(), span)),
            None => {
                let default =
                    self.defaults.iter().find(|(name, _)| *name == reference).ok_or(Failure::Expression(span))?;
                Ok(Node::text(default.1, span))
            }
        }
    }
}
