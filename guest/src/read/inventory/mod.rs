//! Hosts in nested groups, with variables at each level: Ansible's model, which KubeKey 4 shares.

mod files;
pub mod hosts;
mod layout;
mod listing;
mod pattern;
mod scope;
mod variables;

use std::borrow::Cow;
use std::collections::HashMap;

pub use files::{Files, Playbook, group_names};
pub use layout::{VariableFile, folder, parts};
pub use pattern::expand;
pub use scope::Scope;
pub use variables::Variables;

use crate::findings::Finding;
use crate::findings::input::limit_exceeded;
use crate::limits;
use crate::syntax::{Node, Span, Value};

pub type Refusal = Box<Finding>;

pub const ALL: usize = 0;

/// Where variables were written, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Inventory,
    OwnFile,
}

/// One mapping of variables. All the hosts of a range share theirs.
#[derive(Clone, Copy)]
pub struct Table(Origin, usize);

#[derive(Default)]
pub struct Group {
    pub name: String,
    pub span: Span,
    parents: Vec<usize>,
    /// The groups that a playbook adds its hosts to. Unlike parents, they do not make it more specific.
    implied: Vec<usize>,
    tables: Vec<Table>,
}

pub struct Host {
    pub name: String,
    pub span: Span,
    /// The groups that list it directly.
    pub groups: Vec<usize>,
    pub tables: Vec<Table>,
}

pub struct Inventory<'a> {
    pub hosts: Vec<Host>,
    pub groups: Vec<Group>,
    host_index: HashMap<String, usize>,
    group_index: HashMap<String, usize>,
    tables: Vec<HashMap<Cow<'a, str>, Node<'a>>>,
    /// How many tables have each variable.
    definitions: HashMap<Cow<'a, str>, usize>,
    memberships_left: usize,
}

impl<'a> Inventory<'a> {
    pub fn new() -> Self {
        let mut inventory = Self {
            hosts: Vec::new(),
            groups: Vec::new(),
            host_index: HashMap::new(),
            group_index: HashMap::new(),
            tables: Vec::new(),
            definitions: HashMap::new(),
            // Every host may be in each of a few groups.
            memberships_left: 16 * limits::HOSTS,
        };
        inventory.group("all", Span::NONE);
        inventory
    }

    pub fn find_host(&self, name: &str) -> Option<usize> {
        self.host_index.get(name).copied()
    }

    pub fn find_group(&self, name: &str) -> Option<usize> {
        self.group_index.get(name).copied()
    }

    pub fn definitions(&self, variable: &str) -> usize {
        self.definitions.get(variable).copied().unwrap_or_default()
    }

    /// The group of this name, which is made if it is new.
    pub fn group(&mut self, name: &str, span: Span) -> usize {
        *self.group_index.entry(name.to_owned()).or_insert_with(|| {
            self.groups.push(Group { name: name.to_owned(), span, ..Group::default() });
            self.groups.len() - 1
        })
    }

    pub fn nest(&mut self, parent: usize, child: usize) {
        if parent != ALL && child != ALL {
            self.groups[child].parents.push(parent);
        }
    }

    /// Puts the hosts of the group `member`, if there is one, into the group `name` too, as Ansible's `group_by` does.
    pub fn imply(&mut self, name: &str, member: &str) {
        let Some(member) = self.find_group(member) else { return };
        let group = self.group(name, self.groups[member].span);
        self.groups[member].implied.push(group);
    }

    /// Of two equal keys the later wins, as in Ansible.
    pub fn table(&mut self, variables: Node<'a>, origin: Origin) -> Option<Table> {
        let Value::Map(entries) = variables.value else { return None };
        entries.first()?;
        entries.iter().for_each(|entry| *self.definitions.entry(entry.key.clone()).or_default() += 1);
        self.tables.push(entries.into_iter().map(|entry| (entry.key, entry.node)).collect());
        Some(Table(origin, self.tables.len() - 1))
    }

    pub fn add_group_variables(&mut self, group: usize, variables: Node<'a>, origin: Origin) {
        let table = self.table(variables, origin);
        self.groups[group].tables.extend(table);
    }

    /// Puts a host in a group, and makes it if it is new.
    pub fn add_host(&mut self, group: usize, name: &str, span: Span, table: Option<Table>) -> Result<(), Refusal> {
        let at = self.find_host(name).unwrap_or(self.hosts.len());
        if at == limits::HOSTS || self.memberships_left == 0 {
            return Err(too_many_hosts(span));
        }
        self.memberships_left -= 1;
        if at == self.hosts.len() {
            self.host_index.insert(name.to_owned(), at);
            self.hosts.push(Host { name: name.to_owned(), span, groups: Vec::new(), tables: Vec::new() });
        }
        let host = &mut self.hosts[at];
        // Diagnostics point at the line that gives the host its variables.
        if table.is_some() && host.tables.is_empty() {
            host.span = span;
        }
        host.groups.push(group);
        host.tables.extend(table);
        Ok(())
    }
}

fn too_many_hosts(span: Span) -> Refusal {
    let message =
        format!("with this, the inventory names more than {} hosts, or puts them in too many groups", limits::HOSTS);
    limit_exceeded::RULE
        .finding("hosts", message, "Correct the range's end, or describe one cluster at a time.")
        .span(span)
        .into()
}
