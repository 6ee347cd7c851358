//! The files of an inventory: INI, YAML, `ansible-inventory --list` output, and files of variables.

use std::collections::BTreeSet;

use super::{CONTROL_PLANE, ETCD, NODES, REFLECTORS, WORKERS};
use crate::findings::Findings;
use crate::findings::input::{invalid_value, unknown_field};
use crate::read::inputs::Inputs;
use crate::read::inventory::{ALL, Inventory, Origin, Refusal, Scope, expand};
use crate::read::rules::{ignored_setting, several_clusters};
use crate::syntax::ini::{self, Kind};
use crate::syntax::{Entry, Node, Source, Span, Value};
use crate::words::{quoted, suggest};

const GROUP_KEYS: [&str; 3] = ["hosts", "children", "vars"];

pub struct Files<'a> {
    pub inventory: Inventory<'a>,
    pub has_variable_files: bool,
    /// The first file of variables that Vault has encrypted.
    pub encrypted: Option<Span>,
    pub span: Span,
}

/// A group's present name.
pub fn canonical(group: &str) -> &str {
    match group.trim() {
        "kube-master" | "kube_master" | "kube-control-plane" => CONTROL_PLANE,
        "kube-node" => WORKERS,
        "calico-rr" => REFLECTORS,
        "k8s-cluster" => NODES,
        other => other,
    }
}

fn is_kubesprays(group: &str) -> bool {
    [CONTROL_PLANE, WORKERS, NODES].contains(&canonical(group))
}

pub fn read<'a>(inputs: &mut Inputs<'a>, findings: &mut Findings) -> Result<Option<Files<'a>>, Refusal> {
    let has_ini_cluster =
        inputs.sources().any(|source| !is_leftover(source) && ini::groups(source.text).any(is_kubesprays));
    let has_cluster = has_ini_cluster || inputs.documents().any(is_inventory);
    let variable_files = if has_cluster { inputs.take_named(|name| owner(name).is_some()) } else { Vec::new() };
    let texts = inputs.take_texts(|source| {
        ini::groups(source.text).next().is_some() && !is_leftover(source) && (has_cluster || !source.from_folder)
    });
    let trees = inputs.take_documents(|source, node| is_inventory(node) && !is_leftover(source));
    let starts = texts.iter().chain(trees.iter().map(|(source, _)| source)).map(|source| source.span);
    let Some(span) = starts.min() else { return Ok(None) };

    let mut files: Vec<_> = trees.into_iter().map(|(source, tree)| (source, Listing::Tree(tree))).collect();
    for source in texts {
        let sections = ini::parse(&source, &mut inputs.budget);
        files.push((source, Listing::Sections(inputs.parsed(&source, sections).unwrap_or_default())));
    }
    files.sort_by_key(|(source, _)| source.span);
    refuse_several(&files)?;
    let mut inventory = Inventory::new();
    for (_, listing) in files {
        listing.add_to(&mut inventory, findings)?;
    }
    let nodes = inventory.group(NODES, Span::NONE);
    for name in [CONTROL_PLANE, WORKERS, REFLECTORS] {
        let child = inventory.group(name, Span::NONE);
        inventory.nest(nodes, child);
    }

    // A file of variables that was given without its folder holds for all hosts.
    let loose_files = inputs.take_documents(|source, node| !source.from_folder && holds_variables(node));
    let has_variable_files = !variable_files.is_empty() || !loose_files.is_empty();
    let mut encrypted = None;
    for (source, variables) in variable_files.into_iter().chain(loose_files) {
        if variables.str().is_some_and(|text| text.starts_with("$ANSIBLE_VAULT")) {
            let message = format!("{} is encrypted, so it is not read", quoted(source.name));
            let hint = "If it sets addresses or the balancer, give what `ansible-inventory --list` prints instead.";
            findings.add(ignored_setting::RULE.finding("", message, hint).span(source.span));
            encrypted.get_or_insert(source.span);
        } else {
            add_variables(&mut inventory, &source, variables)?;
        }
    }
    for (source, _) in inputs.take_documents(|source, node| holds_variables(node) && !is_leftover(source)) {
        let message = format!("{} holds kubespray's variables, but not where Ansible reads them", quoted(source.name));
        let hint =
            "Move it under `group_vars/`. If you give it to Ansible with `-e`, name it beside the folder here too.";
        findings.add(ignored_setting::RULE.finding("", message, hint).span(source.span));
    }
    Ok(Some(Files { inventory, has_variable_files, encrypted, span }))
}

/// One file's hosts and groups.
#[derive(Clone)]
enum Listing<'a> {
    Tree(Node<'a>),
    Sections(Vec<ini::Section<'a>>),
}

impl<'a> Listing<'a> {
    fn add_to(self, inventory: &mut Inventory<'a>, findings: &mut Findings) -> Result<(), Refusal> {
        match self {
            Self::Tree(tree) => add_tree(inventory, tree, findings),
            Self::Sections(sections) => add_sections(inventory, sections),
        }
    }

    /// Its control-plane hosts and their addresses, if it is a whole cluster and not only a part of one.
    fn servers(&self) -> Result<Option<BTreeSet<Vec<String>>>, Refusal> {
        let mut inventory = Inventory::new();
        self.clone().add_to(&mut inventory, &mut Findings::default())?;
        let scopes = inventory.scopes()?;
        let has = |group| scopes.iter().any(|scope| scope.is_in(group));
        let describe = |scope: &Scope| {
            let addresses = ["ip", "ansible_host"].into_iter().filter_map(|name| scope.get(name)?.str());
            addresses.chain([&*scope.host.name]).map(str::to_owned).collect()
        };
        let servers = scopes.iter().filter(|scope| scope.is_in(CONTROL_PLANE)).map(describe);
        Ok((has(CONTROL_PLANE) && (has(WORKERS) || has(ETCD))).then(|| servers.collect()))
    }
}

fn refuse_several(files: &[(Source, Listing)]) -> Result<(), Refusal> {
    let mut clusters = Vec::new();
    for (source, listing) in files.iter().filter(|_| files.len() > 1) {
        clusters.extend(listing.servers()?.map(|servers| (*source, servers)));
    }
    several_clusters::among_inventories(&clusters).map_or(Ok(()), |finding| Err(finding.into()))
}

/// What Ansible passes over in a folder.
fn is_leftover(source: &Source) -> bool {
    const ENDINGS: [&str; 10] = ["~", ".bak", ".cfg", ".md", ".orig", ".retry", ".rst", ".swp", ".toml", ".txt"];
    source.from_folder && ENDINGS.iter().any(|ending| source.name.ends_with(ending))
}

fn is_inventory(node: &Node) -> bool {
    let is_group = |entry: &Entry| GROUP_KEYS.iter().any(|key| entry.node.entry(key).is_some());
    let is_known = |entry: &Entry| (entry.key == "all" || is_kubesprays(&entry.key)) && is_group(entry);
    node.entries().iter().any(is_known) || node.at("_meta.hostvars").is_map()
}

fn holds_variables(node: &Node) -> bool {
    let is_kubesprays = |key: &str| {
        ["kube_", "loadbalancer_apiserver", "apiserver_loadbalancer"].iter().any(|start| key.starts_with(start))
    };
    node.entries().iter().any(|entry| is_kubesprays(&entry.key))
}

enum Owner<'n> {
    Group(&'n str),
    Host(&'n str),
}

/// Whose variables a file such as `group_vars/all/lb.yml` or `host_vars/node1.example.org` holds.
fn owner(path: &str) -> Option<Owner<'_>> {
    let parts: Vec<_> = path.split(['/', '\\']).collect();
    let folder = parts.iter().rposition(|part| matches!(*part, "group_vars" | "host_vars"))?;
    let (file, between) = parts[folder + 1..].split_last()?;
    let stem = [".yml", ".yaml", ".json"].iter().find_map(|ending| file.strip_suffix(ending));
    let name = match between.first() {
        Some(name) => (stem.is_some() || !file.contains('.')).then_some(*name)?,
        None if parts[folder] == "group_vars" && stem.is_none() && file.contains('.') => return None,
        None => stem.unwrap_or(file),
    };
    let owner = if parts[folder] == "group_vars" { Owner::Group(name) } else { Owner::Host(name) };
    (!file.starts_with('.') && !file.ends_with('~')).then_some(owner)
}

fn add_variables<'a>(inventory: &mut Inventory<'a>, source: &Source, variables: Node<'a>) -> Result<(), Refusal> {
    if !variables.is_map() {
        let message = format!("{} is not a mapping of variables", quoted(source.name));
        return Err(invalid_value::RULE
            .finding("", message, "Write each variable as `name: value`.")
            .span(source.span)
            .into());
    }
    match owner(source.name).unwrap_or(Owner::Group("all")) {
        Owner::Group(name) => {
            if let Some(group) = inventory.find_group(canonical(name)) {
                inventory.add_group_variables(group, variables, Origin::OwnFile);
            }
        }
        Owner::Host(name) => {
            if let Some(host) = inventory.find_host(name) {
                let table = inventory.table(variables, Origin::OwnFile);
                inventory.hosts[host].tables.extend(table);
            }
        }
    }
    Ok(())
}

fn add_sections<'a>(inventory: &mut Inventory<'a>, sections: Vec<ini::Section<'a>>) -> Result<(), Refusal> {
    for ini::Section { group, kind, entries } in sections {
        let at = inventory.group(canonical(group.str().unwrap_or_default()), group.span);
        match kind {
            Kind::Hosts => add_hosts(inventory, at, entries)?,
            Kind::Variables => {
                inventory.add_group_variables(at, Node { value: Value::Map(entries), ..group }, Origin::Inventory)
            }
            Kind::Children => {
                for child in entries {
                    let child = inventory.group(canonical(&child.key), child.key_span);
                    inventory.nest(at, child);
                }
            }
        }
    }
    Ok(())
}

fn add_hosts<'a>(inventory: &mut Inventory<'a>, group: usize, hosts: Vec<Entry<'a>>) -> Result<(), Refusal> {
    for Entry { key, key_span, node } in hosts {
        if !node.is_map() && !node.is_blank() {
            let message =
                format!("the variables of the host {} must be a mapping, but they are {}", quoted(&key), node.kind());
            let hint = "End each host's name with a colon, and write each variable under it as `name: value`.";
            return Err(invalid_value::RULE.finding("hosts", message, hint).span(key_span).into());
        }
        let table = inventory.table(node, Origin::Inventory);
        for name in expand(key.trim(), key_span)? {
            inventory.add_host(group, &name, key_span, table)?;
        }
    }
    Ok(())
}

fn add_tree<'a>(inventory: &mut Inventory<'a>, mut tree: Node<'a>, findings: &mut Findings) -> Result<(), Refusal> {
    let host_variables = tree.take("_meta").take("hostvars");
    add_groups(inventory, ALL, tree, findings)?;
    add_hosts(inventory, ALL, members(host_variables))
}

fn add_groups<'a>(
    inventory: &mut Inventory<'a>,
    parent: usize,
    groups: Node<'a>,
    findings: &mut Findings,
) -> Result<(), Refusal> {
    for Entry { key, key_span, mut node } in members(groups) {
        let group = inventory.group(canonical(&key), key_span);
        inventory.nest(parent, group);
        if !node.is_map() {
            add_hosts(inventory, group, members(node))?;
            continue;
        }
        add_hosts(inventory, group, members(node.take("hosts")))?;
        inventory.add_group_variables(group, node.take("vars"), Origin::Inventory);
        add_groups(inventory, group, node.take("children"), findings)?;
        // Ansible skips these, and so loses a host that was written one level too high.
        let matters = is_kubesprays(&key) || matches!(&*key, "all" | ETCD);
        for stray in node.entries().iter().filter(|_| matters) {
            let message = format!("the group {} has no field {}", quoted(&key), quoted(&stray.key));
            findings.add(
                unknown_field::RULE.finding("hosts", message, suggest(&stray.key, &GROUP_KEYS)).span(stray.key_span),
            );
        }
    }
    Ok(())
}

/// The entries of a mapping, or the names in a list.
fn members(node: Node) -> Vec<Entry> {
    match node.value {
        Value::Null => Vec::new(),
        Value::Map(entries) => entries,
        Value::List(items) => items.into_iter().flat_map(members).collect(),
        Value::Plain(key) | Value::Quoted(key) if key.trim().is_empty() => Vec::new(),
        Value::Plain(key) | Value::Quoted(key) => vec![Entry { key, key_span: node.span, node: Node::default() }],
    }
}
