//! The variables of kubespray's Terraform module for Exoscale, as HCL or JSON.

use crate::document::Role;
use crate::findings::Findings;
use crate::findings::input::invalid_value;
use crate::read::deferred::DeferredFindings;
use crate::read::fields::{role_list, section, stated_or, word};
use crate::read::format::{Advice, Format};
use crate::read::inputs::Inputs;
use crate::read::rules::{ignored_setting, unfiltered_api};
use crate::syntax::{Entry, Node, Source, Span, hcl};
use crate::words::{quoted, suggest};

const DEFAULT_PRIVATE_NETWORK: &str = "172.0.10.0/24";

const ADVICE: &[Advice] = &[
    ("no-control-plane", "hosts", "Give the machines that run an API server `node_type = \"master\"`."),
    ("missing-ssh-key", "sshAuthorizedKeys", "Add the line of a `.pub` file to `ssh_public_keys`."),
];

pub const FORMAT: Format =
    Format { name: "Terraform for Exoscale", kinds: &[], lists_hosts: false, rules: None, advice: ADVICE, read };

fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Vec<Node<'a>> {
    let mut files = inputs.take_documents(|_, node| node.get("machines").is_map() && node.entry("kind").is_none());
    for source in inputs.take_texts(sets_machines) {
        let parsed = hcl::parse(&source, &mut inputs.budget);
        let variables = inputs.parsed(&source, parsed);
        variables.iter().for_each(|variables| inputs.note_repeated_keys(variables));
        files.extend(variables.map(|variables| (source, variables)));
    }
    inputs.refuse_several(&files, "file that sets `machines`");
    Vec::from_iter(files.first().map(|(_, variables)| document(variables, inputs, findings)))
}

fn sets_machines(source: &Source) -> bool {
    let assigns =
        |line: &str| line.trim_start().strip_prefix("machines").is_some_and(|rest| rest.trim_start().starts_with('='));
    // A module's own `.tf` files pass the variable on.
    source.text.lines().any(assigns) && (!source.from_folder || source.name.ends_with(".tfvars"))
}

fn document<'a>(variables: &Node<'a>, inputs: &mut Inputs<'a>, findings: &mut Findings) -> Node<'a> {
    unfiltered_api::check_whitelist(variables.get("api_server_whitelist"), findings);
    let (prefix, machines) = (variables.get("prefix"), variables.get("machines"));
    let cloud_init = [
        ("platform", word("exoscale")),
        ("sshAuthorizedKeys", keys(variables, &mut inputs.deferred)),
        ("dhcpInterfaces", Node::list([word("eth1")], Span::NONE)),
        ("privateNetwork", stated_or(variables.get("private_network_cidr"), DEFAULT_PRIVATE_NETWORK)),
    ];
    let cluster =
        Node::map([("name", prefix.clone()), ("cloudInit", Node::map(cloud_init, variables.span))], Span::NONE);

    // The inventory that Terraform writes knows a machine by its instance's name, and the two must merge.
    let prefix = format!("{}-", prefix.str().filter(|text| text.len() < 64).unwrap_or("default"));
    let is_known_so = |machine: &Entry| inputs.mentions(&format!("{prefix}{}", machine.key));
    let prefix = if machines.entries().first().is_some_and(is_known_so) { &prefix } else { "" };
    let hosts = machines.entries().iter().map(|machine| host(machine, prefix, &mut inputs.deferred));
    Node::map([("cluster", cluster), ("hosts", Node::list(hosts, machines.span))], variables.span)
}

fn keys<'a>(variables: &Node<'a>, deferred: &mut DeferredFindings) -> Node<'a> {
    let (keys, old_path) = (variables.get("ssh_public_keys"), variables.get("ssh_pub_key"));
    if !keys.is_blank() || old_path.is_blank() {
        return keys.clone();
    }
    let (message, hint) =
        ("`ssh_pub_key` is the path of a file, which is not read", "Put the key itself in the list `ssh_public_keys`.");
    deferred.unresolved(ignored_setting::RULE.finding("", message, hint).span(old_path.span))
}

fn host<'a>(Entry { key, key_span, node }: &Entry<'a>, prefix: &str, deferred: &mut DeferredFindings) -> Node<'a> {
    let kind = node.get("node_type");
    let roles = if kind.is("master") {
        role_list([Role::ControlPlane])
    } else if kind.is("worker") {
        role_list([Role::Worker])
    } else {
        let word = kind.str().unwrap_or_default();
        let message =
            format!("Terraform would silently make no machine {}: its `node_type` is {}", quoted(key), quoted(word));
        deferred.unresolved(
            invalid_value::RULE
                .finding("", message, suggest(word, &["master", "worker"]))
                .span(kind.span.or(*key_span)),
        )
    };
    let disk = node.get("boot_disk");
    let sizes = [
        ("rootGiB", "root_partition_size"),
        ("nodeLocalGiB", "node_local_partition_size"),
        ("cephGiB", "ceph_partition_size"),
    ];
    let fields = [
        ("name", Node::text(format!("{prefix}{key}"), *key_span)),
        ("roles", roles),
        ("disk", section(sizes.map(|(field, variable)| (field, disk.get(variable).clone())), disk.span)),
    ];
    Node::map(fields, *key_span)
}
