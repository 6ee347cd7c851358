//! The hosts and groups of an `Inventory`.

use std::net::IpAddr;

use super::config::plain;
use crate::document::Role;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::deferred::DeferredFindings;
use crate::read::fields::{login, role_list};
use crate::read::inventory::{ALL, Inventory, Origin, Refusal, Scope};
use crate::read::rules::{ambiguous_address, unassigned_host};
use crate::rules::hosts::undefined_host;
use crate::syntax::Node;
use crate::words::quoted;

const ROLES: [(Role, &str); 3] =
    [(Role::ControlPlane, "kube_control_plane"), (Role::Worker, "kube_worker"), (Role::Etcd, "etcd")];

#[derive(Default)]
pub struct Hosts<'a> {
    pub list: Vec<Node<'a>>,
    pub control_planes: usize,
    /// The address of the first host of the group `image_registry`.
    pub registry: Node<'a>,
}

pub fn read<'n, 'a: 'n>(
    specs: impl Iterator<Item = &'n Node<'a>> + Clone,
    with_logins: bool,
    deferred: &mut DeferredFindings,
    findings: &mut Findings,
) -> Result<Hosts<'a>, Refusal> {
    let mut inventory = Inventory::new();
    for hosts in specs.clone().map(|spec| spec.get("hosts")) {
        if !hosts.is_map() && !hosts.is_blank() {
            let message = format!("`spec.hosts` must be a mapping, but it is {}", hosts.kind());
            let hint = "In KubeKey 4, each host's name is a key, with its variables under it.";
            return Err(invalid_value::RULE.finding("hosts", message, hint).span(hosts.span).into());
        }
        for host in hosts.entries() {
            let table = inventory.table(host.node.clone(), Origin::Inventory);
            inventory.add_host(ALL, host.key.trim(), host.key_span, table)?;
        }
    }
    for entry in specs.flat_map(|spec| spec.get("groups").entries()) {
        let group = inventory.group(entry.key.trim(), entry.key_span);
        inventory.add_group_variables(group, entry.node.get("vars").clone(), Origin::Inventory);
        let named = |key| entry.node.get(key).one_or_more().iter().filter_map(|item| Some((item.str()?, item.span)));
        for (name, span) in named("groups") {
            let child = inventory.group(name, span);
            inventory.nest(group, child);
        }
        for (name, span) in named("hosts") {
            if name == "localhost" || inventory.find_host(name).is_some() {
                inventory.add_host(group, name, span, None)?;
            } else {
                let (named_by, defined) =
                    (format!("the group {}", quoted(&entry.key)), inventory.hosts.iter().map(|host| &*host.name));
                findings.add(undefined_host::finding("hosts", &named_by, &[name], defined).span(span));
            }
        }
    }

    let (mut hosts, scopes) = (Hosts::default(), inventory.scopes()?);
    for scope in &scopes {
        let mut host = host(scope, deferred);
        if let Some(connector) = scope.get("connector").filter(|_| with_logins) {
            let values =
                ["host", "user", "port", "private_key"].map(|key| plain(key, connector.get(key).clone(), deferred));
            host.fill("ssh", login(values, connector.span));
        }
        hosts.control_planes += usize::from(scope.is_in(ROLES[0].1));
        if hosts.registry.is_blank() && scope.is_in("image_registry") {
            hosts.registry = host.get("address").clone();
        }
        hosts.list.push(host);
    }
    let is_unused = |scope: &&Scope| {
        !ROLES.map(|(_, group)| group).iter().chain(&["image_registry", "nfs"]).any(|group| scope.is_in(group))
    };
    let hint = "Nothing to change if that is meant; otherwise add each to `kube_control_plane` or `kube_worker`.";
    unassigned_host::check(
        scopes.iter().filter(is_unused).map(|scope| (&*scope.host.name, scope.host.span)),
        hint,
        findings,
    );
    Ok(hosts)
}

fn host<'a>(scope: &Scope<'_, 'a>, deferred: &mut DeferredFindings) -> Node<'a> {
    let roles: Vec<_> = ROLES.iter().filter(|(_, group)| scope.is_in(group)).map(|(role, _)| *role).collect();
    let [mut address, address6] = ["internal_ipv4", "internal_ipv6"]
        .map(|name| scope.get(name).map(|value| plain(name, short(value), deferred)).unwrap_or_default());
    let name = Node::text(scope.host.name.clone(), scope.host.span);
    let ssh_address = scope.get("connector").map_or(&name, |connector| connector.get("host").or(&name));
    if address.is_blank() && address6.is_blank() && ssh_address.parsed::<IpAddr>().is_some() {
        address = ssh_address.clone();
        if roles.contains(&Role::ControlPlane) {
            let finding = ambiguous_address::only_ssh([&*scope.host.name].into_iter(), "internal_ipv4", "");
            deferred.guess(&address, finding);
        }
    }
    Node::map(
        [("name", name), ("roles", role_list(roles)), ("address", address), ("address6", address6)],
        scope.host.span,
    )
}

/// A group's value is copied to each of its hosts, so what cannot be an address is cut down first.
fn short<'a>(value: &Node<'a>) -> Node<'a> {
    match value.raw() {
        Some(text) => Node::text(text[..text.floor_char_boundary(100)].to_owned(), value.span),
        None if value.is_blank() => Node::default(),
        None => Node::list([], value.span),
    }
}
