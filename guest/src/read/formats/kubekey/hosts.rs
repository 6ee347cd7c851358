//! KubeKey's `hosts` and `roleGroups`.

use std::collections::HashMap;

use crate::document::Role;
use crate::findings::input::{invalid_value, limit_exceeded};
use crate::findings::{Finding, Findings};
use crate::limits;
use crate::read::fields::{comma_list, field, login, role_list};
use crate::read::rules::ambiguous_address;
use crate::rules::hosts::undefined_host;
use crate::syntax::Node;
use crate::values::Scalar;
use crate::words::quoted;

pub struct Hosts<'a> {
    pub list: Node<'a>,
    pub control_planes: usize,
}

type Roles<'n> = HashMap<&'n str, Vec<Role>>;

pub fn read<'a>(spec: &Node<'a>, lists_backends: bool, with_logins: bool, findings: &mut Findings) -> Hosts<'a> {
    let hosts = field(spec, "hosts");
    let mut roles: Roles =
        hosts.items().iter().filter_map(|host| Some((field(host, "name").str()?, Vec::new()))).collect();
    assign_roles(field(spec, "roleGroups"), &mut roles, findings);
    // kubeadm puts etcd on the control-plane hosts, whatever the group says.
    if field(spec, "etcd.type").is("kubeadm") {
        roles.values_mut().for_each(|held| held.retain(|role| *role != Role::Etcd));
    }
    let roles_of =
        |host: &Node| field(host, "name").str().and_then(|name| roles.get(name)).map_or(&[][..], Vec::as_slice);

    let control_planes = || hosts.items().iter().filter(|host| roles_of(host).contains(&Role::ControlPlane));
    if lists_backends {
        let fields = |host| ["name", "address", "internalAddress"].map(|key| field(host, key));
        ambiguous_address::check_pairs(&control_planes().map(fields).collect::<Vec<_>>(), findings);
    }
    let converted = hosts.items().iter().map(|host| convert(host, roles_of(host), with_logins));
    let list = if hosts.is_list() { Node::list(converted, hosts.span) } else { hosts.clone() };
    Hosts { list, control_planes: control_planes().count() }
}

fn convert<'a>(host: &Node<'a>, roles: &[Role], with_login: bool) -> Node<'a> {
    if !host.is_map() {
        return host.clone();
    }
    let stated = field(host, "internalAddress").or(field(host, "address"));
    let is_ipv6 = |address: &Node| address.str().is_some_and(|text| text.contains(':'));
    let [address, address6] = match <[Node; 2]>::try_from(comma_list(stated)) {
        Ok([first, second]) if is_ipv6(&first) && !is_ipv6(&second) => [second, first],
        Ok(both) => both,
        Err(_) => [stated.clone(), Node::default()],
    };
    let ssh = || login(["address", "user", "port", "privateKeyPath"].map(|key| field(host, key).clone()), host.span);
    let fields = [
        ("name", field(host, "name").clone()),
        ("roles", role_list(roles.iter().copied())),
        ("address", address),
        ("address6", address6),
        ("labels", field(host, "labels").clone()),
        ("ssh", if with_login { ssh() } else { Node::default() }),
    ];
    Node::map(fields, host.span)
}

fn assign_roles(groups: &Node, roles: &mut Roles, findings: &mut Findings) {
    // Every host may be in each of a few groups.
    let mut members_left = 8 * limits::HOSTS;
    for group in groups.entries() {
        let role = Role::parse(&group.key).filter(|role| *role != Role::Balancer);
        for entry in group.node.one_or_more().iter().filter(|entry| !entry.is_blank()) {
            let members = match members(entry, roles, &mut members_left) {
                Ok(members) => members,
                Err(finding) => {
                    findings.add(*finding);
                    continue;
                }
            };
            let (defined, undefined): (Vec<_>, Vec<_>) =
                members.into_iter().partition(|name| roles.contains_key(&**name));
            for name in defined {
                if let (Some(role), Some(held)) = (role, roles.get_mut(&*name))
                    && let Err(at) = held.binary_search(&role)
                {
                    held.insert(at, role);
                }
            }
            if !undefined.is_empty() {
                let named_by = format!("the group {}", quoted(&group.key));
                findings.add(
                    undefined_host::finding("hosts", &named_by, &undefined, roles.keys().copied()).span(entry.span),
                );
            }
        }
    }
}

/// The names that an entry such as `node1` or `node[2:10]` stands for.
fn members(entry: &Node, defined: &Roles, members_left: &mut usize) -> Result<Vec<String>, Box<Finding>> {
    let text = entry.str().unwrap_or_default();
    let malformed = || {
        let hint = "Write a host's name, or a rising range of numbers such as `node[1:3]`.";
        invalid_value::RULE
            .finding("hosts", format!("{} is not a host or a range", quoted(text)), hint)
            .span(entry.span)
    };
    let Some((prefix, rest)) = text.split_once('[') else {
        return if text.is_empty() { Err(malformed().into()) } else { Ok(vec![text.to_owned()]) };
    };
    let bounds = || {
        let (range, suffix) = rest.split_once(']')?;
        let (first, last) = range.split_once(':').map(|(first, last)| (first.trim(), last.trim()))?;
        Some((first.parse::<u64>().ok()?, last.parse::<u64>().ok()?, first.len(), suffix))
    };
    let is_sound = |(first, last, ..): &(u64, u64, usize, &str)| first <= last && text.len() <= 300;
    let (first, last, width, suffix) = bounds().filter(is_sound).ok_or_else(malformed)?;
    if last - first >= limits::HOSTS.min(*members_left) as u64 {
        let message = format!("with {}, the ranges name more than {} hosts", quoted(text), limits::HOSTS);
        return Err(limit_exceeded::RULE.finding("hosts", message, "Correct the range's end.").span(entry.span).into());
    }
    *members_left -= (last - first + 1) as usize;
    let name = |number| {
        // KubeKey drops the leading zeros and the suffix. If a host of that shorter name exists, it is the one meant.
        let as_kubekey_reads_it = format!("{prefix}{number}");
        if defined.contains_key(&*as_kubekey_reads_it) {
            as_kubekey_reads_it
        } else {
            format!("{prefix}{number:0width$}{suffix}")
        }
    };
    Ok((first..=last).map(name).collect())
}
