//! What each host inherits from its groups.

use super::{ALL, Host, Inventory, Origin, Refusal, Table, too_many_hosts};
use crate::findings::input::invalid_value;
use crate::limits;
use crate::order::Order;
use crate::syntax::Node;
use crate::words::quoted;

/// A host with all its groups and variables.
pub struct Scope<'i, 'a> {
    pub host: &'i Host,
    inventory: &'i Inventory<'a>,
    groups: Vec<usize>,
    /// Weakest first.
    tables: Vec<Table>,
}

impl<'i, 'a> Scope<'i, 'a> {
    pub fn is_in(&self, group: &str) -> bool {
        self.inventory.find_group(group).is_some_and(|group| self.groups.contains(&group))
    }

    pub fn get(&self, variable: &str) -> Option<&'i Node<'a>> {
        self.tables.iter().rev().find_map(|table| self.inventory.tables[table.1].get(variable))
    }
}

impl<'a> Inventory<'a> {
    /// In Ansible's order: a child group beats its parent, a later name its equals, and a host all its groups.
    pub fn scopes(&self) -> Result<Vec<Scope<'_, 'a>>, Refusal> {
        let depths = self.depths()?;
        let priority = |group: usize| {
            let mut tables = self.groups[group].tables.iter().rev().filter(|table| table.0 == Origin::Inventory);
            let stated = tables.find_map(|table| self.tables[table.1].get("ansible_group_priority"));
            stated.and_then(|priority| priority.str()?.parse::<i64>().ok()).unwrap_or(1)
        };
        let ranks: Vec<_> =
            self.groups.iter().enumerate().map(|(at, group)| (depths[at], priority(at), &group.name)).collect();
        let (mut steps_left, mut seen_by) = (limits::VALUES / 2, vec![usize::MAX; self.groups.len()]);
        let mut scopes = Vec::with_capacity(self.hosts.len());
        for (at, host) in self.hosts.iter().enumerate() {
            let (mut groups, mut pending) = (Vec::new(), [&[ALL], &host.groups[..]].concat());
            while let Some(group) = pending.pop() {
                if std::mem::replace(&mut seen_by[group], at) != at {
                    let steps = 1 + self.groups[group].parents.len() + self.groups[group].tables.len();
                    steps_left = steps_left.checked_sub(steps).ok_or_else(|| too_many_hosts(host.span))?;
                    groups.push(group);
                    pending.extend(self.groups[group].parents.iter().chain(&self.groups[group].implied));
                }
            }
            groups.order_by_key(|group| ranks[*group]);
            let mut tables: Vec<_> = groups.iter().flat_map(|group| &self.groups[*group].tables).copied().collect();
            tables.order_by_key(|table| table.0);
            tables.extend(&host.tables);
            scopes.push(Scope { host, inventory: self, groups, tables });
        }
        Ok(scopes)
    }

    /// The longest way from `all` to each group.
    fn depths(&self) -> Result<Vec<usize>, Refusal> {
        let mut children = vec![Vec::new(); self.groups.len()];
        for (at, group) in self.groups.iter().enumerate() {
            group.parents.iter().for_each(|parent| children[*parent].push(at));
        }
        let mut waiting: Vec<_> = self.groups.iter().map(|group| group.parents.len()).collect();
        let mut depths: Vec<_> = (0..self.groups.len()).map(|at| usize::from(at != ALL)).collect();
        let mut ready: Vec<_> = (0..self.groups.len()).filter(|at| waiting[*at] == 0).collect();
        while let Some(parent) = ready.pop() {
            for &child in &children[parent] {
                depths[child] = depths[child].max(depths[parent] + 1);
                waiting[child] -= 1;
                ready.extend((waiting[child] == 0).then_some(child));
            }
        }
        let Some(group) = waiting.iter().position(|parents| *parents > 0).map(|at| &self.groups[at]) else {
            return Ok(depths);
        };
        let message = format!("the group {}, or one that holds it, is among its own children", quoted(&group.name));
        Err(invalid_value::RULE.finding("hosts", message, "Take one of the children out.").span(group.span).into())
    }
}
