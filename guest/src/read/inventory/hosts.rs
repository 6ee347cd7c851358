//! What any playbook's inventory tells of a host.

use std::net::IpAddr;

use super::{Inventory, Scope, Variables};
use crate::document::Role;
use crate::read::fields::{login, role_list};
use crate::syntax::Node;

pub fn add_logins<'a>(
    hosts: &mut [Node<'a>],
    inventory: &Inventory<'a>,
    scopes: &[Scope<'_, 'a>],
    variables: &mut Variables<'_, 'a>,
) {
    const VARIABLES: [[&str; 2]; 4] = [
        ["ansible_host", "ansible_ssh_host"],
        ["ansible_user", "ansible_ssh_user"],
        ["ansible_port", "ansible_ssh_port"],
        ["ansible_ssh_private_key_file", "ansible_private_key_file"],
    ];
    for host in hosts.iter_mut().filter(|host| !host.get("roles").items().is_empty()) {
        let Some(scope) = host.get("name").str().and_then(|name| scopes.get(inventory.find_host(name)?)) else {
            continue;
        };
        let mut values = VARIABLES.map(|names| {
            names.iter().map(|name| variables.of_host(scope, name)).find(|value| !value.is_blank()).unwrap_or_default()
        });
        // Ansible connects to the name, which may be an alias of the user's SSH config.
        values[0] = values[0].or(host.get("name")).clone();
        host.fill("ssh", login(values, scope.host.span));
    }
}

pub fn host<'a>(scope: &Scope, roles: Vec<Role>, [address, address6]: [Node<'a>; 2]) -> Node<'a> {
    let name = Node::text(scope.host.name.clone(), scope.host.span);
    Node::map(
        [("name", name), ("roles", role_list(roles)), ("address", address), ("address6", address6)],
        scope.host.span,
    )
}

/// Where Ansible connects, if that is an address.
pub fn ssh_address<'a>(scope: &Scope<'_, 'a>, variables: &mut Variables<'_, 'a>, is_backend: bool) -> Node<'a> {
    let stated = ["ansible_host", "ansible_ssh_host"]
        .iter()
        .map(|name| variables.of_host(scope, name))
        .find(|host| !host.is_blank());
    let address = stated.unwrap_or_else(|| Node::text(scope.host.name.clone(), scope.host.span));
    let is_name = |text: &str| !text.contains(':') && text.contains(char::is_alphabetic);
    let is_wanted = match address.parsed::<IpAddr>() {
        // A forwarded port, as Vagrant uses.
        Some(ip) => is_backend || !ip.is_loopback(),
        None => is_backend && !address.str().is_some_and(is_name),
    };
    if is_wanted { address } else { Node::default() }
}
