//! Which hosts join the cluster. The order of the input has no say in it.

use std::collections::HashSet;

use super::machine::{Machine, Tenant};
use super::pool::Pool;
use crate::document::Role;
use crate::findings::Findings;
use crate::ordering::Arrange;
use crate::rules::imports::{
    foreign_host, not_enough_hosts, surplus_hosts, unassigned_host, unavailable_host, unspread_host,
};
use crate::rules::input::invalid_value;
use crate::syntax::Node;
use crate::words::{count, names, quoted};

pub struct Choice<'n, 'a> {
    pub machine: &'n Machine<'n, 'a>,
    pub role: Option<Role>,
    pub is_standby: bool,
}

/// The control plane chooses first. `machines` are sorted by namespace and name.
pub fn choose<'n, 'a>(
    cluster: &'n Node,
    tenant: Tenant<'n>,
    machines: &'n [Machine<'n, 'a>],
    findings: &mut Findings,
) -> Vec<Choice<'n, 'a>> {
    let mut pools: Vec<Pool> = Vec::new();
    for entry in cluster.at("spec.nodes").entries() {
        match Pool::read(entry) {
            Ok(pool) if pools.iter().any(|known| known.role == pool.role) => {
                let message = format!("the role `{}` is given twice", pool.role);
                findings.add(invalid_value::RULE.finding("hosts", message, "Keep one.").span(pool.span));
            }
            Ok(pool) => pools.push(pool),
            Err(finding) => findings.add(finding.spoils("hosts")),
        }
    }
    pools.arrange_by_key(|pool| pool.role);

    let (mut owned, mut free, mut foreign) = (Vec::new(), Vec::new(), Vec::new());
    for machine in machines {
        match machine.owner(tenant.namespace) {
            None if machine.is_in_use() => foreign.push(machine),
            None => free.push(machine),
            Some(owner) if owner == tenant => owned.push(machine),
            Some(_) => foreign.push(machine),
        }
    }
    let mut choices = Vec::new();
    for pool in &pools {
        let is_kept = |machine: &mut &Machine| {
            machine.claimed_role().map_or_else(|| pool.selects(machine), |role| role == pool.role)
        };
        let mut members: Vec<_> = owned.extract_if(.., is_kept).collect();
        if members.len() > pool.size {
            findings.add(
                surplus_hosts::finding(
                    &members.iter().map(|machine| machine.name).collect::<Vec<_>>(),
                    pool.role,
                    pool.size,
                )
                .span(pool.span),
            );
        }
        let crowded_out = fill(pool, &mut members, &mut free, findings);
        if members.len() < pool.size {
            report_shortage(pool, members.len(), crowded_out, &foreign, findings);
        }
        // Cluster API picks among them at random, so only the number of standby hosts means anything.
        members.arrange_by_key(|machine| (machine.namespace, machine.name));
        let choice = |(at, machine)| Choice { machine, role: Some(pool.role), is_standby: at >= pool.active };
        choices.extend(members.into_iter().enumerate().map(choice));
    }
    if let Some(first) = owned.first() {
        let message = format!(
            "{} labelled for this cluster, but for no role that it has: {}",
            count(owned.len(), "host"),
            listed(&owned)
        );
        let hint = "Add the role under `spec.nodes`, or take the `sip.airshipit.org/` labels off.";
        findings.add(surplus_hosts::RULE.finding("hosts", message, hint).span(first.span()));
    }
    choices
}

fn listed(machines: &[&Machine]) -> String {
    names(machines.iter().map(|machine| quoted(machine.name)))
}

/// Moves hosts from `free` to `members` until the pool is full, and tells how many the topology kept out.
fn fill<'n, 'a>(
    pool: &Pool<'n>,
    members: &mut Vec<&'n Machine<'n, 'a>>,
    free: &mut Vec<&'n Machine<'n, 'a>>,
    findings: &mut Findings,
) -> usize {
    let places = |machine: &'n Machine| pool.topology_keys.iter().filter_map(|key| Some((*key, machine.label(key)?)));
    let missing_key = |machine: &Machine| pool.topology_keys.iter().find(|key| machine.label(key).is_none());
    let mut used = HashSet::new();
    for machine in members.iter() {
        if let Some((key, value)) = places(machine).filter(|place| !used.insert(*place)).last() {
            let message = format!(
                "{} shares {} for {} with another host of its role",
                quoted(machine.name),
                quoted(value),
                quoted(key)
            );
            findings.add(
                unspread_host::RULE
                    .finding("hosts", message, "Replace one of the two with a host from elsewhere.")
                    .span(machine.span()),
            );
        }
    }

    let (mut crowded_out, mut taken) = (0, HashSet::new());
    let mut candidates: Vec<_> =
        free.iter().copied().enumerate().filter(|(_, machine)| pool.selects(machine)).collect();
    candidates.arrange_by_key(|(_, machine)| (machine.obstacle().is_some(), missing_key(machine).is_some()));
    for (at, machine) in candidates {
        if members.len() >= pool.size {
            break;
        } else if places(machine).any(|place| used.contains(&place)) {
            crowded_out += 1;
        } else {
            used.extend(places(machine));
            members.push(machine);
            taken.insert(at);
        }
    }
    *free = free.iter().enumerate().filter(|(at, _)| !taken.contains(at)).map(|(_, machine)| *machine).collect();

    for machine in members.iter() {
        let mut report = |finding: crate::findings::Finding| findings.add(finding.span(machine.span()));
        if let Some(key) = missing_key(machine) {
            report(unspread_host::unlabelled(machine.name, key));
        }
        if let Some(cause) = machine.obstacle().filter(|_| !machine.is_in_use()) {
            report(unavailable_host::finding(machine.name, cause));
        }
    }
    crowded_out
}

fn report_shortage(pool: &Pool, found: usize, crowded_out: usize, foreign: &[&Machine], findings: &mut Findings) {
    let message =
        format!("the role `{}` needs {}, but only {found} can be chosen", pool.role, count(pool.size, "host"));
    let hint = match crowded_out {
        0 => "Add hosts that the selector matches, or lower `count`.".into(),
        more => {
            let keys = names(pool.topology_keys.iter().map(|key| quoted(key)));
            format!(
                "Another {more} match, but share a value of {keys} with a chosen one. Add hosts elsewhere, or lower `count`."
            )
        }
    };
    let finding = not_enough_hosts::RULE.finding("hosts", message, hint).span(pool.span);
    let wanted: Vec<_> = foreign.iter().copied().filter(|machine| pool.selects(machine)).collect();
    if let Some(first) = wanted.first() {
        let message = format!(
            "the role `{}` is short of hosts, and these are another cluster's or in use: {}",
            pool.role,
            listed(&wanted)
        );
        findings.add(
            foreign_host::RULE
                .finding("hosts", message, "Release them from that cluster first, or add other hosts.")
                .span(first.span()),
        );
    }
    findings.add(if found == 0 && pool.role == Role::ControlPlane { finding.spoils("hosts") } else { finding });
}

/// With no `SIPCluster` to choose, every host counts, in the role that its labels give it.
pub fn by_labels<'n, 'a>(machines: &'n [Machine<'n, 'a>], findings: &mut Findings) -> Vec<Choice<'n, 'a>> {
    let mut owned = machines.iter().filter_map(|machine| Some((machine, machine.owner(machine.namespace)?)));
    let first = owned.next();
    if let Some(((machine, _), (other, _))) =
        first.and_then(|first| owned.find(|(_, owner)| *owner != first.1).zip(Some(first)))
    {
        let message = format!("{} is labelled for another cluster than {}", quoted(machine.name), quoted(other.name));
        findings.add(
            foreign_host::RULE
                .finding("hosts", message, "Give one cluster's hosts, or its SIPCluster to choose them.")
                .span(machine.span()),
        );
    }
    // Once a cluster has claimed its hosts, the rest are spares.
    let role = |machine: &Machine| machine.claimed_role().or(machine.flavor().filter(|_| first.is_none()));
    let choices: Vec<_> =
        machines.iter().map(|machine| Choice { machine, role: role(machine), is_standby: false }).collect();
    let unassigned = choices.iter().filter(|choice| choice.role.is_none()).map(|choice| choice.machine);
    if let Some(first) = unassigned.clone().next() {
        let hint = "Give the SIPCluster that chooses hosts, or label each with `sip.airshipit.org/node-type`.";
        findings.add(unassigned_host::finding(unassigned.map(|machine| machine.name), hint.into()).span(first.span()));
    }
    choices
}
