//! The hosts of an inventory, with their roles and addresses.

use std::collections::HashSet;
use std::net::IpAddr;

use super::balancer::Frontend;
use super::{BIND_ADDRESS, CONTROL_PLANE, ETCD, REFLECTORS, WORKERS};
use crate::document::Role;
use crate::findings::{Finding, Findings};
use crate::read::deferred::is_unresolved;
use crate::read::inventory::hosts::{host, ssh_address};
use crate::read::inventory::{ALL, Inventory, Scope, Variables};
use crate::read::rules::{ambiguous_address, unassigned_host};
use crate::rules::hosts::undefined_host;
use crate::spelling::nearest;
use crate::syntax::Node;
use crate::values::HostName;
use crate::words::quoted;

const ROLES: [(Role, &[&str]); 3] =
    [(Role::ControlPlane, &[CONTROL_PLANE]), (Role::Worker, &[WORKERS, REFLECTORS]), (Role::Etcd, &[ETCD])];

/// `stacks` tells whether the cluster uses IPv4, and whether IPv6.
pub fn read<'a>(
    inventory: &Inventory<'a>,
    scopes: &[Scope<'_, 'a>],
    variables: &mut Variables<'_, 'a>,
    stacks: [bool; 2],
    frontend: &Frontend,
    findings: &mut Findings,
) -> Vec<Node<'a>> {
    let roles = |scope: &Scope| -> Vec<Role> {
        ROLES
            .iter()
            .filter(|(_, groups)| groups.iter().any(|group| scope.is_in(group)))
            .map(|(role, _)| *role)
            .collect()
    };
    let (members, outsiders): (Vec<_>, Vec<_>) =
        scopes.iter().map(|scope| (scope, roles(scope))).partition(|(_, roles)| !roles.is_empty());
    let mostly_declared = 2 * members.iter().filter(|(scope, _)| is_declared(inventory, scope)).count() > members.len();

    let (mut hosts, mut guessed) = (Vec::new(), Vec::new());
    for (scope, roles) in members {
        let is_server = roles.contains(&Role::ControlPlane);
        let [mut address, address6] = addresses(scope, variables, stacks, is_server);
        if address.is_blank() && (stacks[0] || address6.is_blank()) {
            address = ssh_address(scope, variables, is_server);
            guessed.extend(
                (is_server && address.parsed::<IpAddr>().is_some()).then(|| (&scope.host.name, address.clone())),
            );
        }
        if let Some(finding) = mistaken(inventory, scope, mostly_declared && address.is_blank()) {
            findings.add(finding.span(scope.host.span));
            continue;
        }
        let mut host = host(scope, roles, [address, address6]);
        for (key, variable) in frontend.host_fields.iter().filter(|_| is_server) {
            *host.field_mut(*key) = variables.of_host(scope, variable);
        }
        if is_server {
            let bound = variables.of_host(scope, BIND_ADDRESS);
            if !bound.parsed().is_some_and(|address: IpAddr| address.is_unspecified()) {
                host.fill("bindAddress", bound);
            }
        }
        hosts.push(host);
    }
    if !frontend.balancer.get("type").is("external") {
        warn_of_guesses(&guessed, variables);
    }

    // Hosts with no role are kept, so that the rules notice a VIP that is one's address. An address that a node has too
    // is left out, because a bastion may be a node under a second name.
    let mut taken: HashSet<IpAddr> = hosts.iter().filter_map(|host| host.get("address").parsed()).collect();
    for (scope, _) in &outsiders {
        let [stated, _] = addresses(scope, variables, stacks, false);
        let address = stated.or(&ssh_address(scope, variables, false)).clone();
        let is_own = address.parsed().is_some_and(|ip: IpAddr| !ip.is_loopback() && taken.insert(ip));
        let host = host(scope, Vec::new(), [if is_own { address } else { Node::default() }, Node::default()]);
        hosts.extend(host.get("name").parsed::<HostName>().map(|_| host));
    }
    note_outsiders(inventory, outsiders.iter().map(|(scope, _)| *scope), findings);
    hosts
}

/// Only a backend's address matters enough to report an expression in it.
fn addresses<'a>(
    scope: &Scope<'_, 'a>,
    variables: &mut Variables<'_, 'a>,
    stacks: [bool; 2],
    is_backend: bool,
) -> [Node<'a>; 2] {
    [(["access_ip", "ip"], stacks[0]), (["access_ip6", "ip6"], stacks[1])].map(|(names, is_used)| {
        let mut stated = names.iter().filter(|_| is_used).map(|name| variables.of_host(scope, name));
        stated
            .find(|address| !address.is_blank())
            .filter(|address| is_backend || !is_unresolved(address))
            .unwrap_or_default()
    })
}

fn warn_of_guesses(guessed: &[(&String, Node)], variables: &mut Variables) {
    let remark = "; kubespray balances over `access_ip`, `ip` or the default route's address";
    let finding = ambiguous_address::only_ssh(guessed.iter().map(|(name, _)| name.as_str()), "ip", remark);
    for (_, address) in guessed {
        variables.deferred.guess(address, finding.clone());
    }
}

/// Whether it is listed on its own, outside any group.
fn is_declared(inventory: &Inventory, scope: &Scope) -> bool {
    scope.host.groups.iter().any(|group| *group == ALL || inventory.groups[*group].name == "ungrouped")
}

/// Ansible makes a host of any name in a group, even of another group's name or of a typo.
fn mistaken(inventory: &Inventory, scope: &Scope, should_be_declared: bool) -> Option<Finding> {
    let name = &scope.host.name;
    let group = &inventory.groups[*scope.host.groups.first().filter(|_| scope.host.tables.is_empty())?].name;
    let is_group = inventory.find_group(name).is_some_and(|at| !scope.host.groups.contains(&at));
    if is_group && !is_declared(inventory, scope) {
        let message = format!("the group {} lists the group {} as a host", quoted(group), quoted(name));
        let hint = format!("Move it to the group's children, as in {}.", quoted(&format!("[{group}:children]")));
        return Some(undefined_host::RULE.finding("hosts", message, hint));
    }
    let others = inventory.hosts.iter().map(|host| &*host.name).filter(|other| other != name);
    (should_be_declared && !is_declared(inventory, scope))
        .then(|| undefined_host::finding("hosts", &format!("the group {}", quoted(group)), &[name], others))
}

fn note_outsiders<'s, 'a: 's>(
    inventory: &Inventory,
    outsiders: impl Iterator<Item = &'s Scope<'s, 'a>>,
    findings: &mut Findings,
) {
    let is_helper = |scope: &Scope| scope.is_in("bastion") || matches!(&*scope.host.name, "bastion" | "localhost");
    let outsiders: Vec<_> = outsiders.filter(|scope| !is_helper(scope)).map(|scope| scope.host).collect();
    let Some(first) = outsiders.first() else { return };
    let typo = first.groups.iter().take(16).map(|group| &inventory.groups[*group].name).find_map(|group| {
        let meant =
            if nearest(group, [CONTROL_PLANE, "kube-master", WORKERS])? == WORKERS { WORKERS } else { CONTROL_PLANE };
        Some(format!("Should the group {} be `{meant}`?", quoted(group)))
    });
    let hint = typo.unwrap_or(format!(
        "Nothing to change if that is meant; otherwise add each to `{CONTROL_PLANE}` or `{WORKERS}`."
    ));
    unassigned_host::check(outsiders.iter().map(|host| (&*host.name, host.span)), &hint, findings);
}
