//! What the playbooks have in common: servers, agents and their addresses.

use std::net::IpAddr;

use crate::document::Role;
use crate::findings::Findings;
use crate::order::Order;
use crate::read::fields::comma_list;
use crate::read::format::Advice;
use crate::read::inputs::Inputs;
use crate::read::inventory::hosts::{add_logins, host, ssh_address};
use crate::read::inventory::{Playbook, Refusal, Scope, Variables, group_names};
use crate::read::rules::unassigned_host;
use crate::syntax::Node;

pub const NO_ADDRESS: Advice = (
    "missing-static-assignment",
    "address",
    "Give the host `ansible_host`, with the address at which the other nodes reach it.",
);
pub const NO_PREFIX: Advice = (
    "unknown-vip-subnet",
    "address",
    "An inventory has no prefix lengths. Give each host's as in `--set 'hosts[NAME].address=192.0.2.11/24'`.",
);

pub struct Installer {
    pub playbook: Playbook,
    /// An inventory is its own if one of these is in its files. Groups such as `masters` are any installer's.
    pub marks: &'static [&'static str],
    /// The variables that may rename the group of servers, and that of agents.
    pub group_variables: [&'static [&'static str]; 2],
    /// Where a host's own address may be stated.
    pub address_variables: &'static [&'static str],
    /// And the interface for kube-vip.
    pub interface_variables: &'static [&'static str],
    /// The fields of `cluster`. It gets the servers as hosts.
    pub cluster: for<'a> fn(&mut Variables<'_, 'a>, &[Node<'a>], &mut Findings) -> Node<'a>,
}

impl Installer {
    fn is_meant(&self, inputs: &Inputs) -> bool {
        let groups = group_names(inputs);
        !groups.is_empty()
            && !groups.iter().any(|group| group.starts_with("kube_") || group.starts_with("kube-"))
            && self.marks.iter().any(|mark| inputs.mentions(mark))
    }

    fn role(&self, scope: &Scope) -> Option<Role> {
        let is_in = |group, variables: &[&str]| {
            scope.is_in(variables.iter().find_map(|name| scope.get(name)?.str()).unwrap_or(group))
        };
        match scope.get("rke2_type").and_then(Node::str) {
            Some("server") => Some(Role::ControlPlane),
            Some("agent") => Some(Role::Worker),
            _ if is_in(self.playbook.servers, self.group_variables[0]) => Some(Role::ControlPlane),
            _ => is_in(self.playbook.others[0], self.group_variables[1]).then_some(Role::Worker),
        }
    }

    fn document<'a>(&self, inputs: &mut Inputs<'a>, findings: &mut Findings) -> Result<Option<Node<'a>>, Refusal> {
        let Some(files) = self.playbook.read(inputs, findings)? else { return Ok(None) };
        let scopes = files.inventory.scopes()?;
        let with_role = |role| scopes.iter().filter(move |scope| self.role(scope) == role);
        let nodes = [Role::ControlPlane, Role::Worker].map(|role| with_role(Some(role)).collect());
        let mut variables = Variables::new(&files.inventory, nodes, &[], &mut inputs.deferred);
        let mut hosts = Vec::new();
        for role in [Role::ControlPlane, Role::Worker] {
            for scope in with_role(Some(role)) {
                hosts.push(host(scope, vec![role], self.addresses(scope, role, &mut variables)));
            }
        }
        let hint =
            "Nothing to change if that is meant; otherwise add each to the group of servers or to that of agents.";
        unassigned_host::check(with_role(None).map(|scope| (&*scope.host.name, scope.host.span)), hint, findings);

        let servers = variables.control_planes;
        let mut cluster = (self.cluster)(&mut variables, &hosts[..servers], findings);
        if cluster.at("balancer.type").is("kube-vip") {
            for (host, scope) in hosts.iter_mut().zip(with_role(Some(Role::ControlPlane))) {
                host.fill("interface", variables.first_of_host(scope, self.interface_variables));
            }
        }
        if let Some(undecided) = variables.undecided.take() {
            *cluster.field_mut("balancer") = undecided;
        }
        if inputs.with_logins {
            add_logins(&mut hosts, &files.inventory, &scopes, &mut variables);
        }
        Ok(Some(Node::map([("cluster", cluster), ("hosts", Node::list(hosts, files.span))], files.span)))
    }

    /// A dual-stack node has two, with a comma between.
    fn addresses<'a>(&self, scope: &Scope<'_, 'a>, role: Role, variables: &mut Variables<'_, 'a>) -> [Node<'a>; 2] {
        let mut stated = comma_list(&variables.first_of_host(scope, self.address_variables));
        stated.retain(|address| address.parsed().is_none_or(|address: IpAddr| !address.is_unspecified()));
        stated.order_by_key(|address| address.str().is_some_and(|text| text.contains(':')));
        let mut stated = stated.into_iter();
        let first = stated.next().unwrap_or_else(|| ssh_address(scope, variables, role == Role::ControlPlane));
        [first, stated.next().unwrap_or_default()]
    }
}

pub fn read<'a>(installer: &Installer, inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    if !installer.is_meant(inputs) {
        return Vec::new();
    }
    let document = installer.document(inputs, findings).map_err(|refusal| inputs.refuse(*refusal));
    document.into_iter().flatten().collect()
}
