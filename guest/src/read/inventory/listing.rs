//! One file of hosts and groups: INI, YAML, or what `ansible-inventory --list` prints.

use super::{ALL, Inventory, Origin, Refusal, expand};
use crate::findings::Finding;
use crate::findings::input::{invalid_value, unknown_field};
use crate::syntax::ini::{self, Kind};
use crate::syntax::{Entry, Node, Span, Value};
use crate::words::{quoted, suggest};

const GROUP_KEYS: [&str; 3] = ["hosts", "children", "vars"];

#[derive(Clone)]
pub enum Listing<'a> {
    Tree(Node<'a>),
    Sections(Vec<ini::Section<'a>>),
}

/// A key that Ansible skips in a group, and so loses a host that was written one level too high.
pub struct Stray {
    pub group: String,
    key: String,
    span: Span,
}

impl Stray {
    pub fn finding(&self) -> Finding {
        let message = format!("the group {} has no field {}", quoted(&self.group), quoted(&self.key));
        unknown_field::RULE.finding("hosts", message, suggest(&self.key, &GROUP_KEYS)).span(self.span)
    }
}

impl<'a> Listing<'a> {
    pub fn add_to(self, inventory: &mut Inventory<'a>) -> Result<Vec<Stray>, Refusal> {
        let mut strays = Vec::new();
        match self {
            Self::Tree(tree) => add_tree(inventory, tree, &mut strays)?,
            Self::Sections(sections) => add_sections(inventory, sections)?,
        }
        Ok(strays)
    }
}

pub fn is_group(entry: &Entry) -> bool {
    GROUP_KEYS.iter().any(|key| entry.node.entry(key).is_some())
}

/// Whether a tree holds groups and nothing else.
pub fn has_only_groups(tree: &Node) -> bool {
    let has_only_group_keys =
        |group: &Entry| group.node.entries().iter().all(|entry| GROUP_KEYS.contains(&&*entry.key));
    !tree.entries().is_empty() && tree.entries().iter().all(|group| is_group(group) && has_only_group_keys(group))
}

fn add_sections<'a>(inventory: &mut Inventory<'a>, sections: Vec<ini::Section<'a>>) -> Result<(), Refusal> {
    for ini::Section { group, kind, entries } in sections {
        let at = inventory.group(group.str().unwrap_or_default(), group.span);
        match kind {
            Kind::Hosts => add_hosts(inventory, at, entries)?,
            Kind::Variables => {
                inventory.add_group_variables(at, Node { value: Value::Map(entries), ..group }, Origin::Inventory)
            }
            Kind::Children => {
                for child in entries {
                    let child = inventory.group(&child.key, child.key_span);
                    inventory.nest(at, child);
                }
            }
        }
    }
    Ok(())
}

fn add_hosts<'a>(inventory: &mut Inventory<'a>, group: usize, hosts: Vec<Entry<'a>>) -> Result<(), Refusal> {
    for Entry { key, key_span, node } in hosts {
        if !node.is_map() && !node.is_blank() {
            let message =
                format!("the variables of the host {} must be a mapping, but they are {}", quoted(&key), node.kind());
            let hint = "End each host's name with a colon, and write each variable under it as `name: value`.";
            return Err(invalid_value::RULE.finding("hosts", message, hint).span(key_span).into());
        }
        let table = inventory.table(node, Origin::Inventory);
        for name in expand(key.trim(), key_span)? {
            inventory.add_host(group, &name, key_span, table)?;
        }
    }
    Ok(())
}

fn add_tree<'a>(inventory: &mut Inventory<'a>, mut tree: Node<'a>, strays: &mut Vec<Stray>) -> Result<(), Refusal> {
    let host_variables = tree.take("_meta").take("hostvars");
    add_groups(inventory, ALL, tree, strays)?;
    add_hosts(inventory, ALL, members(host_variables))
}

fn add_groups<'a>(
    inventory: &mut Inventory<'a>,
    parent: usize,
    groups: Node<'a>,
    strays: &mut Vec<Stray>,
) -> Result<(), Refusal> {
    for Entry { key, key_span, mut node } in members(groups) {
        let group = inventory.group(key.trim(), key_span);
        inventory.nest(parent, group);
        if !node.is_map() {
            add_hosts(inventory, group, members(node))?;
            continue;
        }
        add_hosts(inventory, group, members(node.take("hosts")))?;
        inventory.add_group_variables(group, node.take("vars"), Origin::Inventory);
        add_groups(inventory, group, node.take("children"), strays)?;
        let stray = |entry: &Entry| Stray { group: key.to_string(), key: entry.key.to_string(), span: entry.key_span };
        strays.extend(node.entries().iter().take(1).map(stray));
    }
    Ok(())
}

/// The entries of a mapping, or the names in a list.
fn members(node: Node) -> Vec<Entry> {
    match node.value {
        Value::Null => Vec::new(),
        Value::Map(entries) => entries,
        Value::List(items) => items.into_iter().flat_map(members).collect(),
        Value::Plain(key) | Value::Quoted(key) if key.trim().is_empty() => Vec::new(),
        Value::Plain(key) | Value::Quoted(key) => vec![Entry { key, key_span: node.span, node: Node::default() }],
    }
}
