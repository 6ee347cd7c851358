//! Which hosts join the cluster. The order of the input has no say in it.

use std::collections::{BTreeSet, HashSet, VecDeque};

use super::machine::{Machine, Tenant};
use super::pool::Pool;
use super::rules::{foreign_host, not_enough_hosts, passed_over_host, surplus_hosts, unavailable_host, unspread_host};
use crate::document::Role;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::order::Order;
use crate::read::rules::unassigned_host;
use crate::syntax::Node;

pub struct Choice<'n, 'a> {
    pub machine: &'n Machine<'n, 'a>,
    pub role: Option<Role>,
    pub is_standby: bool,
}

/// Whether the balancer could dial a host in this role.
pub type IsDialable<'f> = &'f dyn Fn(&Machine, Role) -> bool;

/// The control plane chooses first. `machines` are sorted by namespace and name.
pub fn choose<'n, 'a>(
    cluster: &'n Node,
    tenant: Tenant<'n>,
    machines: &'n [Machine<'n, 'a>],
    is_dialable: IsDialable,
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
            Err(finding) => findings.add(finding.invalidates("hosts")),
        }
    }
    pools.order_by_key(|pool| pool.role);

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
        surplus_hosts::check(pool, &members, findings);
        unspread_host::check_claimed(pool, &members, findings);
        let crowded_out = fill(pool, &mut members, &mut free, is_dialable, findings);
        for machine in &members {
            unspread_host::check_label(pool, machine, findings);
            unavailable_host::check(machine, findings);
        }
        foreign_host::check_shortage(pool, members.len(), &foreign, findings);
        not_enough_hosts::check(pool, members.len(), crowded_out, findings);
        // Cluster API picks among them at random, so only the number of standby hosts means anything.
        members.order_by_key(|machine| (machine.namespace, machine.name));
        let choice = |(at, machine)| Choice { machine, role: Some(pool.role), is_standby: at >= pool.active };
        choices.extend(members.into_iter().enumerate().map(choice));
    }
    surplus_hosts::check_roleless(&owned, findings);
    choices
}

/// Moves hosts from `free` to `members` until the pool is full, and tells how many the topology kept out.
fn fill<'n, 'a>(
    pool: &Pool<'n>,
    members: &mut Vec<&'n Machine<'n, 'a>>,
    free: &mut Vec<&'n Machine<'n, 'a>>,
    is_dialable: IsDialable,
    findings: &mut Findings,
) -> usize {
    let mut used: HashSet<_> = members.iter().flat_map(|machine| pool.places(machine)).collect();
    let (mut crowded_out, mut taken) = (0, HashSet::new());
    let mut candidates: Vec<_> =
        free.iter().copied().enumerate().filter(|(_, machine)| pool.selects(machine)).collect();
    candidates.order_by_key(|(_, machine)| (machine.obstacle().is_some(), pool.missing_key(machine).is_some()));
    // A host with no static address goes to the back. If it is needed after all, the error names it.
    let (mut queue, mut put_back) = (VecDeque::from(candidates), BTreeSet::new());
    while let Some((at, machine)) = queue.pop_front().filter(|_| members.len() < pool.size) {
        if pool.places(machine).any(|place| used.contains(&place)) {
            crowded_out += 1;
        } else if !put_back.contains(&at) && !is_dialable(machine, pool.role) {
            put_back.insert(at);
            queue.push_back((at, machine));
        } else {
            used.extend(pool.places(machine));
            members.push(machine);
            taken.insert(at);
        }
    }
    let passed_over: Vec<_> = put_back.iter().filter(|at| !taken.contains(at)).map(|&at| free[at]).collect();
    passed_over_host::check(&passed_over, findings);
    *free = free.iter().enumerate().filter(|(at, _)| !taken.contains(at)).map(|(_, machine)| *machine).collect();
    crowded_out
}

/// With no `SIPCluster` to choose, every host counts, in the role that its labels give it.
pub fn by_labels<'n, 'a>(machines: &'n [Machine<'n, 'a>], findings: &mut Findings) -> Vec<Choice<'n, 'a>> {
    foreign_host::check_owners(machines, findings);
    let has_owner = machines.iter().any(|machine| machine.owner(machine.namespace).is_some());
    // Once a cluster has claimed its hosts, the rest are spares.
    let role = |machine: &Machine| machine.claimed_role().or(machine.flavor().filter(|_| !has_owner));
    let choices: Vec<_> =
        machines.iter().map(|machine| Choice { machine, role: role(machine), is_standby: false }).collect();
    let unassigned = choices.iter().filter(|choice| choice.role.is_none()).map(|choice| choice.machine);
    let hint = "Give the SIPCluster that chooses hosts, or label each with `sip.airshipit.org/node-type`.";
    unassigned_host::check(unassigned.map(|machine| (machine.name, machine.span())), hint, findings);
    choices
}
